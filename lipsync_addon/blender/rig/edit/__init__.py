"""Changes, previews and stores a character's mapping."""
