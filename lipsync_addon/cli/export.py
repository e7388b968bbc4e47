"""`export`: a character's baked lines as they play, for a game engine, a VRM app or MMD."""

import argparse
from pathlib import Path

from .. import api
from ..export import SUFFIXES
from .blend import leave_edit_mode, open_blend
from .options import ending_in, located

SUMMARY = "write a character's baked lines as they play, for a game engine, a VRM app or MMD"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--object", required=True, metavar="NAME", help="a mesh, or the armature or empty of a character"
    )
    parser.add_argument("--output", required=True, type=ending_in(*SUFFIXES), metavar="OUT", help=", ".join(SUFFIXES))
    parser.add_argument("--blend", type=Path, metavar="IN.blend", help="the file to open (default: the open one)")
    parser.add_argument("--whole-scene", action="store_true", help="one clip of the whole scene, not one for each line")
    parser.add_argument("--clips-only", action="store_true", help="for a character that the engine already has")
    parser.add_argument("--force", action="store_true", help="overwrite files that someone has saved")


def run(options: argparse.Namespace) -> int:
    open_blend(options.blend)
    leave_edit_mode()
    chosen = {name: getattr(options, name) for name in ("whole_scene", "clips_only", "force")}
    print(*api.export(options.object, located(options.output), **chosen), sep="\n")
    return 0
