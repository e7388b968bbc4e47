"""Finds a character's mapping and measures its controls. It changes nothing."""
