"""What the readers share: text, tables, alphabets, and building cues and curves."""
