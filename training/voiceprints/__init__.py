"""The recipe for the model that tells voices apart. See docs/contributing/training.md."""
