"""Fits the numbers of `natural` to lips measured from video."""
