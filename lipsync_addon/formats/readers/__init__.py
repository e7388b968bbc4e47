"""A module for each kind of timing file that is read."""
