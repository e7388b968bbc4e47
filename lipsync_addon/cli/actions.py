"""`actions`: a folder of takes as one named Action each, saved as a .blend or exported for a game."""

import argparse
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .. import api, export, formats
from ..core.files import may_hold_work
from ..core.messages import LipSyncError
from ..core.settings import Settings
from ..pipeline.transcripts import is_transcript, transcript_beside
from .blend import blender, is_open, leave_edit_mode, open_blend, save_output
from .options import (
    add_face_options,
    add_key_density,
    add_motion_options,
    add_reading_options,
    check_voice,
    complain,
    ending_in,
    expanded,
    face_of,
    key_density_of,
    located,
    motion_of,
    reading_of,
)
from .overwriting import keeping_exports

if TYPE_CHECKING:
    from bpy.types import Object

    from ..pipeline.report import Report

SUFFIXES = (".blend", *export.SUFFIXES)
_PROJECTS = (".pg2", ".vvproj", ".ust", ".vmd")  # beside a sound, these are seldom timed to it alone

SUMMARY = "make a named Action of each take in a folder, and save or export the character with them"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="FOLDER", help="or single sounds and timing files")
    parser.add_argument(
        "--object", required=True, metavar="NAME", help="a mesh, or the armature or empty of a character"
    )
    parser.add_argument("--output", required=True, type=ending_in(*SUFFIXES), metavar="OUT", help=", ".join(SUFFIXES))
    parser.add_argument("--blend", metavar="IN.blend", help="the file to open (default: the open one)")
    parser.add_argument("--preset", metavar="NAME|FILE", help="the rig preset (default: the character's, or detected)")
    parser.add_argument(
        "--transcripts",
        action="store_true",
        help="use the transcript beside each sound: STEM.transcript, .srt, .txt, …",
    )
    parser.add_argument(
        "--all-channels", action="store_true", help="export each take with the still bones too, not only the face"
    )
    parser.add_argument("--force", action="store_true", help="drop the takes' polish, and overwrite an edited output")
    add_key_density(parser)
    add_reading_options(parser)
    add_motion_options(parser)
    add_face_options(parser)


def run(options: argparse.Namespace) -> int:
    check_voice(options)
    settings = Settings(motion_of(options), options.preset, face=face_of(options), key_density=key_density_of(options))
    sounds = blender().path.extensions_audio
    from ..batch import actions
    from ..blender.scene.lookup import find_character
    from ..export.exporting import Options

    open_blend(options.blend)
    takes = _takes(expanded(options.sources), {*sounds, *(suffix.lower() for suffix in formats.EXTENSIONS)})
    output = located(options.output).absolute()
    scene, character = find_character(options.object)
    clips, is_blend = [], output.name.lower().endswith(".blend")
    if is_blend and not (options.force or is_open(output)) and may_hold_work(output):
        raise LipSyncError(
            "{file} may hold polish or other work: give it as --blend to keep that, or --force overwrites it",
            file=output,
        )
    if not is_blend:
        leave_edit_mode()
        actions.ready_for_export(scene, character)
    with actions.unanimated(character):
        for number, (name, files) in enumerate(takes.items(), 1):
            try:
                bake = partial(_bake, character, source := _chosen(files), settings, options)
                clip, report = actions.bake_clip(character, source, bake, afresh=options.force)
            except LipSyncError as error:
                complain(LipSyncError("{file}: {cause}", file=name, cause=error))
                continue
            clips.append(clip)
            print(f"[{number}/{len(takes)}] {name}:", *report.messages(), sep="\n  ", flush=True)
    if not clips:
        return 1
    if is_blend:
        actions.stash(clips)
        save_output(options)
    else:
        beside = {
            name: next((file for file in files if file.suffix.lower() in sounds), None) for name, files in takes.items()
        }
        chosen = Options(all_channels=options.all_channels, replacing=keeping_exports(options.force))
        print(*actions.export(scene, character, clips, beside, output, chosen), sep="\n")
        output = output if output.exists() else output.with_suffix(".json")  # which lists a file for each clip
    print(f"Saved {output} with {len(clips)} of {len(takes)} takes")
    return int(len(clips) < len(takes))


def _takes(sources: Sequence[Path], suffixes: Collection[str]) -> dict[str, list[Path]]:
    """The files of each take, by its name."""
    takes: dict[str, list[Path]] = {}
    for source in sources:
        files = [source]
        if source.is_dir():
            listed = sorted(source.glob("[!.]*"), key=str)  # in one order on every system
            files = [path for path in listed if path.suffix.lower() in suffixes and path.is_file()]
            if not files:
                raise LipSyncError("{file} has no sounds or timing files", file=source)
        for path in files:
            takes.setdefault(path.stem, []).append(path)
    return takes


def _chosen(files: Sequence[Path]) -> Path:
    """A timing file beside a sound was made for it, and wins."""
    timed = [path for path in files if formats.is_timing_file(path)]
    sounds = [path for path in files if path not in timed]
    if len(files) > 1:
        timed = [path for path in timed if not is_transcript(path)]
    exported = [path for path in timed if path.suffix.lower() not in _PROJECTS]
    candidates = exported or sounds or timed or files
    if len(candidates) > 1:
        raise LipSyncError("several files have this name: {names}", names=", ".join(map(str, candidates)))
    return candidates[0]


def _bake(character: "Object", source: Path, settings: Settings, options: argparse.Namespace) -> "Report":
    transcript = transcript_beside(source) if options.transcripts else None
    return api.bake(character, source, start=0, settings=settings, transcript=transcript, **reading_of(options))
