"""`make-mouth`: `make-face` for the visemes alone."""

import argparse

from .. import api
from .make_face import add_head_arguments, run_on_head

SUMMARY = "give a head the 14 visemes, and change nothing else"
add_arguments = add_head_arguments


def run(options: argparse.Namespace) -> int:
    return run_on_head(options, api.make_mouth)
