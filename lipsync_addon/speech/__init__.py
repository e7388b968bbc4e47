"""Hears the mouth shapes in a sound, in any language. See docs/contributing/methods.md."""

from .analysis import analyse

__all__ = ["analyse"]
