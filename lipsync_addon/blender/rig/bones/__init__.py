"""Mouths and faces that are moved by bones."""
