"""Learns how the skin of a face moves, for Make Face."""
