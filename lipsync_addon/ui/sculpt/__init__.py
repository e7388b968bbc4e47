"""The Make Mouth button, and the placing of corners and chin in the 3D view."""
