"""`convert`: sounds and timing files to timing files."""

import argparse
import sys
from collections.abc import Hashable
from pathlib import Path

from .. import api, formats
from ..core.messages import LipSyncError
from ..core.settings import Motion
from ..core.voices import find_voice, spoken_by, voices_of
from ..pipeline.transcripts import transcript_beside
from .options import (
    UsageError,
    add_motion_options,
    add_reading_options,
    check_voice,
    complain,
    expanded,
    located,
    motion_of,
    rate,
)
from .overwriting import identity, is_earlier_output, keeping_work

_BOTH = "{first} and {second} would both be written to {file}"

SUMMARY = "write the cues or curves of sounds and timing files in another format"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="sounds or timing files")
    parser.add_argument("--to", required=True, choices=formats.WRITERS, help="the format to write")
    parser.add_argument("--output-dir", required=True, metavar="DIR", help="gets a file for each source")
    parser.add_argument(
        "--transcripts",
        action="store_true",
        help="use the transcript beside each sound: STEM.transcript, .srt, .txt, …",
    )
    parser.add_argument("--fps", type=rate, help="the frame rate to play at (default: the open scene's, or 24)")
    parser.add_argument("--force", action="store_true", help="overwrite any file, and keep no copy")
    add_reading_options(parser)
    add_motion_options(parser)


def run(options: argparse.Namespace) -> int:
    check_voice(options)
    motion, suffix = motion_of(options), formats.WRITERS[options.to].suffix
    sources = {source.resolve(): source for source in expanded(options.sources)}
    originals = set(map(identity, sources))
    outputs: dict[Path, Path] = {}
    for source in sources.values():
        output = located(options.output_dir) / f"{source.stem}{suffix}"
        if identity(output) in originals:
            raise LipSyncError("{file} is a source and would be overwritten: choose another folder", file=output)
        if outputs.setdefault(output, source) != source:
            raise UsageError(_BOTH, first=outputs[output], second=source, file=output)
    failed = False
    written: dict[Hashable, Path] = {}  # only the disk knows whether A.csv is a.csv
    for output, source in outputs.items():
        try:
            if first := written.get(identity(output)):
                raise LipSyncError(_BOTH, first=first, second=source, file=output)
            if output.exists() and not options.force and not is_earlier_output(output, options.to):
                raise LipSyncError("{file} is not an earlier output of convert: --force overwrites it", file=output)
            with keeping_work(output, options.force):
                _convert(source, output, motion, options)
            written[identity(output)] = source
        except LipSyncError as error:
            complain(error)
            failed = True
    return int(failed)


def _convert(source: Path, output: Path, motion: Motion, options: argparse.Namespace) -> None:
    fps = options.fps or _scene_fps()
    if formats.is_timing_file(source):
        take = api.read(source, fps=options.file_fps or fps, voice=options.voice)
    else:
        transcript = transcript_beside(source) if options.transcripts else None
        if options.transcripts and transcript is None:
            print(f"{source.name}: there is no {source.stem}.transcript, so the sound alone is used")
        language = options.transcript_language or "auto"
        take = api.analyse(source, transcript, language=language, channel=options.channel, voices=options.voices)
        if options.voice and take.turns:
            take = spoken_by(take, [find_voice(voices_of(take), options.voice, source.name)])
        if not take.cues:
            raise LipSyncError("No speech found in {file}", file=source.name)
    api.write(take, output, options.to, motion, fps)
    for note in take.notes:
        print(f"{source.name}: {note}")
    print(f"Wrote {output}")


def _scene_fps() -> float:
    if "bpy" not in sys.modules:
        return 24
    from ..blender.scene.lookup import current_scene
    from ..blender.scene.sources import fps_of

    return fps_of(current_scene())
