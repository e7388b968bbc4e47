"""The recipe for the speech network's weights. See docs/contributing/training.md."""
