"""`bake`: one source onto one character, saved as a new .blend or exported."""

import argparse
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .. import api
from ..core.face import NEUTRAL
from ..core.files import read_text
from ..core.messages import Message
from ..core.settings import Settings
from ..core.steps import finish
from ..export import SUFFIXES
from ..playback import STYLES
from .blend import leave_edit_mode, open_blend, save_output
from .options import (
    UsageError,
    add_face_options,
    add_key_density,
    add_motion_options,
    add_reading_options,
    check_voice,
    ending_in,
    face_of,
    key_density_of,
    located,
    motion_of,
    number,
    reading_of,
)
from .overwriting import keeping_exports

if TYPE_CHECKING:
    from ..pipeline.report import Report

SUMMARY = "key a character's mouth from a sound, a timing file or a sound strip"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_arguments(parser)
    parser.add_argument("--force", action="store_true", help="keep no copy of an edited output")


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that are also the columns of a batch."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("source", nargs="?", metavar="SOURCE", help="a sound or a timing file")
    source.add_argument("--strip", metavar="NAME", help="a sound strip or meta strip of the scene")
    source.add_argument("--dialogue", action="store_true", help="every strip that has a speaker and is out of date")
    parser.add_argument("--object", metavar="NAME", help="a mesh, or the armature or empty of a character")
    parser.add_argument(
        "--output", required=True, type=ending_in(".blend", *SUFFIXES), metavar="OUT", help="a .blend, or an export"
    )
    parser.add_argument("--blend", type=Path, metavar="IN.blend", help="the file to open (default: the open one)")
    parser.add_argument("--start", type=number, metavar="FRAME", help="where SOURCE begins (the scene's first frame)")
    parser.add_argument("--preset", metavar="NAME|FILE", help="the rig preset (default: the character's, or detected)")
    parser.add_argument("--transcript", type=Path, metavar="FILE", help="the words of the sound")
    parser.add_argument("--nla", action="store_true", help="write a new Action on an NLA track")
    parser.add_argument(
        "--controls", action=argparse.BooleanOptionalAction, help="key a few sliders that drive the whole face"
    )
    add_key_density(parser)
    parser.add_argument("--redo", action="store_true", help="with --dialogue, also the strips that are up to date")
    parser.add_argument("--line-strength", type=line_strength, metavar="0..2", help="this line's own; a strip keeps it")
    parser.add_argument("--line-style", choices=["usual", *STYLES], help="this line's own; a strip keeps it")
    add_reading_options(parser)
    add_motion_options(parser)
    add_face_options(parser)


def line_strength(text: str) -> float:
    if not 0 <= number(text) <= 2:
        raise argparse.ArgumentTypeError("must be from 0 to 2")
    return number(text)


def run(options: argparse.Namespace) -> int:
    report = bake_file(options)
    if is_export(options):
        print(*report.messages(), *export_file(options, options.force), sep="\n")
    else:
        save_output(options)
        print(*report.messages(), f"Saved {options.output}", sep="\n")
    return 0


def is_export(options: argparse.Namespace) -> bool:
    return str(options.output).lower().endswith(SUFFIXES)


def export_file(options: argparse.Namespace, force: bool) -> list[Message]:
    from ..blender.scene.lookup import find_character
    from ..export import exporting

    leave_edit_mode()
    chosen = exporting.Options(one_file=True, replacing=keeping_exports(force))
    return finish(exporting.export(*find_character(options.object), located(options.output).absolute(), chosen))


def bake_file(options: argparse.Namespace, line_id: str = "") -> "Report":
    """Opens and bakes as the options say. A source that was baked with this `line_id` before is moved."""
    if options.dialogue == (options.object is not None):
        raise UsageError("--object is required, except with --dialogue")
    if options.dialogue and is_export(options):
        raise UsageError("An export is of one character: save the dialogue as a .blend, and use the command export")
    if options.start is not None and options.source is None:
        raise UsageError("--start is only for SOURCE: a strip has its own position")
    if options.dialogue and (options.transcript or options.transcript_language):
        raise UsageError("--transcript is for one sound, not for --dialogue")
    if options.dialogue and (
        options.voices or options.channel or options.line_style or options.line_strength is not None
    ):
        raise UsageError("--voices, --channel, --line-strength and --line-style are for one line, not for --dialogue")
    check_voice(options)
    # For one line the emotion is that line's, and for a dialogue every character's.
    face = replace(face_of(options), emotion=NEUTRAL, emotion_amount=1.0)
    settings = Settings(
        motion_of(options), options.preset, options.nla, face, bool(options.controls), key_density_of(options)
    )
    transcript = read_text(options.transcript) if options.transcript else None
    open_blend(options.blend)
    if options.dialogue:
        return api.bake_dialogue(partial(_overridden, options, settings), redo=options.redo)
    return api.bake(
        options.object,
        options.source and located(options.source),
        strip=options.strip,
        start=options.start,
        settings=settings,
        transcript=transcript,
        line=line_id,
        line_strength=options.line_strength,
        line_style=options.line_style,
        emotion=options.emotion,
        emotion_amount=options.emotion_amount,
        **reading_of(options),
    )


def _overridden(options: argparse.Namespace, given: Settings, saved: Settings) -> Settings:
    """The file's settings, but for those that an option names."""
    named = {name: value for name, value in asdict(given.motion).items() if getattr(options, name) is not None}
    return Settings(
        given.motion if options.style else replace(saved.motion, **named),
        given.preset,
        given.nla or saved.nla,
        face_of(options, saved.face),
        saved.controls if options.controls is None else given.controls,
        key_density_of(options, saved.key_density),
    )
