"""Whose keys are these? A curve is laid from the artist's own keys, speech and polish, and taken apart again."""
