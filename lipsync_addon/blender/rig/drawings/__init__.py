"""Mouths that are drawn: in Grease Pencil, in textures, or in sets."""
