"""Controls in Blender: the board of sliders, and the drivers that carry them to a rig."""
