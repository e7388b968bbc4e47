"""The Make Face button, and the placing of its marks in the 3D view."""
