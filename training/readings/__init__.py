"""The recipe for the word lists with which transcripts are read. See docs/contributing/training.md."""
