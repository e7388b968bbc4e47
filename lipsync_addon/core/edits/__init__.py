"""What the artist says about a recording: edits of its cues and words, kept as directions."""
