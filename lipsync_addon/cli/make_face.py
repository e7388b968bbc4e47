"""`make-face`: shape keys and teeth for a head that has none, saved as a new .blend."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .. import api
from ..core.messages import Message
from ..sculpting.parts import PARTS, SIZES
from .blend import leave_edit_mode, open_blend, save_output
from .options import UsageError, ending_in, number

SUMMARY = "give a head ARKit's 52 shape keys, the 14 visemes, and teeth"
_PLACE = ("X", "Y", "Z")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_head_arguments(parser)
    parser.add_argument("--eye", type=number, nargs=3, metavar=_PLACE, action="append", help="the corners of one eye")
    parser.add_argument("--without", choices=PARTS, nargs="+", default=(), help="the parts to leave out")
    parser.add_argument("--size", type=number, default=1.0, help="of all movements, from {} to {}".format(*SIZES))


def add_head_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--object", required=True, metavar="HEAD", help="the head, or its character's armature or empty"
    )
    parser.add_argument(
        "--output", required=True, type=ending_in(".blend"), metavar="OUT.blend", help="the file to write"
    )
    parser.add_argument("--blend", type=Path, metavar="IN.blend", help="the file to open (default: the open one)")
    parser.add_argument("--force", action="store_true", help="keep no copy of an edited output")
    group = parser.add_argument_group("where the mouth is, in world coordinates (default: found)")
    group.add_argument("--corner", type=number, nargs=3, metavar=_PLACE, action="append", help="give it twice")
    group.add_argument("--chin", type=number, nargs=3, metavar=_PLACE, help="the tip of the chin")


def run(options: argparse.Namespace) -> int:
    if options.eye and (len(options.eye) != 2 or not options.chin):
        raise UsageError("To place the eyes, give --eye twice, and place the mouth too")
    return run_on_head(options, partial(api.make_face, eye=options.eye, without=options.without, size=options.size))


def run_on_head(options: argparse.Namespace, make: Callable[..., list[Message]]) -> int:
    if (options.corner or options.chin) and not (options.chin and len(options.corner or ()) == 2):
        raise UsageError("To place the mouth, give --corner twice and --chin once")
    open_blend(options.blend)
    leave_edit_mode()
    messages = make(options.object, corners=options.corner, chin=options.chin)
    save_output(options)
    print(*messages, f"Saved {options.output}", sep="\n")
    return 0
