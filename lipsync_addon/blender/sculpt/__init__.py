"""Make Face: reads a head for `sculpting`, and writes the shapes that come back as shape keys."""

from .head import Head
from .making import make_face

__all__ = ["Head", "make_face"]
