"""Controls: a few sliders on a board beside the head, which drive all of a rig."""
