"""Decodes and analyses sounds."""
