"""Reads a scene into plain values: its strips, who speaks them, and what the artist has animated."""
