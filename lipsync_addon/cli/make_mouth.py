"""`make-mouth`: shape keys for a head that has none, saved as a new .blend."""

import argparse
from pathlib import Path

from .. import api
from .blend import blender, open_blend, save_output
from .options import UsageError, blend_file, number

SUMMARY = "give a head a full set of mouth shape keys"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--object", required=True, metavar="HEAD", help="the head, or its character's armature or empty"
    )
    parser.add_argument("--output", required=True, type=blend_file, metavar="OUT.blend", help="the file to write")
    parser.add_argument("--blend", type=Path, metavar="IN.blend", help="the file to open (default: the open one)")
    parser.add_argument("--force", action="store_true", help="keep no copy of an edited output")
    group = parser.add_argument_group("where the mouth is, in world coordinates (default: found)")
    place = ("X", "Y", "Z")
    group.add_argument("--corner", type=number, nargs=3, metavar=place, action="append", help="give it twice")
    group.add_argument("--chin", type=number, nargs=3, metavar=place, help="the tip of the chin")


def run(options: argparse.Namespace) -> int:
    if (options.corner or options.chin) and not (options.chin and len(options.corner or ()) == 2):
        raise UsageError("To place the mouth, give --corner twice and --chin once")
    bpy = blender()
    open_blend(options.blend)
    if bpy.context.mode not in ("OBJECT", "POSE") and bpy.ops.object.mode_set.poll():
        bpy.ops.object.mode_set(mode="OBJECT")  # a file opens in the mode that it was saved in
    messages = api.make_mouth(options.object, corners=options.corner, chin=options.chin)
    save_output(options)
    print(*messages, f"Saved {options.output}", sep="\n")
    return 0
