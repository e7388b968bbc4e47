"""Opens and saves .blend files for the commands."""

import argparse
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from ..core.files import written_whole
from ..core.messages import LipSyncError
from .options import located, open_file
from .overwriting import identity, keeping_work

# A .blend ends in an empty ENDB block, or if compressed in the magic number of Zstandard's seek table.
_ENDING = re.compile(rb"(ENDB(\0{20}|\0{28})|\xb1\xea\x92\x8f)\Z")
_ENDING_SIZE = 32


def blender() -> Any:
    """`bpy`, which is loaded only by the commands that need it, so that --help is quick."""
    try:
        return import_module("bpy")
    except ImportError:
        raise LipSyncError("This command needs Blender: install the bpy wheel, or use blender --command") from None


def open_blend(file: str | Path | None) -> None:
    """Loads Blender. Without a file, the open one stays."""
    bpy = blender()
    if not file:
        return
    path = located(file)
    if not path.is_file():
        raise LipSyncError("File not found: {file}", file=path)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()))
    except RuntimeError:
        raise LipSyncError("{file} is not a .blend file that this Blender can open", file=path) from None


def leave_edit_mode() -> None:
    """A file opens in the mode that it was saved in."""
    bpy = blender()
    if bpy.context.mode not in ("OBJECT", "POSE") and bpy.ops.object.mode_set.poll():
        bpy.ops.object.mode_set(mode="OBJECT")


def is_open(path: Path) -> bool:
    return (blend := open_file()) is not None and identity(path) == identity(blend)


def save_output(options: argparse.Namespace) -> None:
    """Saved in place, a file still holds all that it held, and from then on counts as someone's work."""
    in_place = is_open(path := located(options.output))
    with keeping_work(path, options.force or in_place):
        save_blend(path, is_generated=not in_place)


def save_blend(path: Path, is_generated: bool) -> None:
    """Saves a copy, whole or not at all."""
    with written_whole(path.absolute(), is_generated) as partial:
        try:
            blender().ops.wm.save_as_mainfile(filepath=str(partial), copy=True)
        except RuntimeError as error:
            raise LipSyncError("Cannot write {file}: {cause}", file=path, cause=str(error).strip()) from None
        if not _is_whole(partial):
            raise LipSyncError("Cannot write {file}: it was cut short; is the disk full?", file=path)


def _is_whole(path: Path) -> bool:
    """Blender does not report a write that fails near the end of a save."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _ENDING_SIZE, 0))
        if not _ENDING.search(file.read()):
            return False
    try:
        with blender().data.libraries.load(str(path)):  # walks all its blocks, and loads none
            return True
    except OSError:
        return False
