"""All that knows of an earlier format of stored data."""
