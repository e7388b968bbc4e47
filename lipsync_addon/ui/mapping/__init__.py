"""The Mapping sub-panel: shows, edits, previews and saves what each viseme moves."""
