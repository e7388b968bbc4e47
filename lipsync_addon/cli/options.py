"""What the commands share: one-line errors, paths, and the options of playback."""

import argparse
import glob
import math
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from ..batch.paths import from_folder
from ..core.face import EMOTIONS, NEUTRAL, Face
from ..core.messages import LipSyncError, Message
from ..core.settings import ALGORITHMS, Motion
from ..core.voices import MOST_VOICES
from ..playback import STUDY_SETUPS, STYLES
from ..speech.text import LANGUAGES

T = TypeVar("T", Face, Motion)
SETUPS = STYLES | STUDY_SETUPS


class UsageError(LipSyncError):
    """The command itself is wrong, whatever its files hold."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError("{cause} (see {command} --help)", cause=message, command=self.prog)


def complain(error: Message) -> None:
    print(f"lipsync: error: {error}", file=sys.stderr, flush=True)


def number(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def share(text: str) -> float:
    if not 0 <= number(text) <= 1:
        raise argparse.ArgumentTypeError("must be from 0 to 1")
    return number(text)


def rate(text: str) -> float:
    if not 1 <= (value := float(text)) <= 1000:
        raise ValueError(text)
    return value


def ending_in(*suffixes: str) -> Callable[[str], str]:
    def output_file(text: str) -> str:
        if not text.lower().endswith(suffixes):
            raise argparse.ArgumentTypeError(f"'{text}' does not end in {', '.join(suffixes)}")
        return text

    return output_file


def open_file() -> Path | None:
    """The saved .blend that is open, if any. It does not load Blender."""
    return Path(name) if "bpy" in sys.modules and (name := sys.modules["bpy"].data.filepath) else None


def located(argument: str | Path) -> Path:
    """The file that an argument names: `//` is the folder of the open .blend. On Windows a Path has lost its `//`."""
    if str(argument).startswith("//") and (blend := open_file()):
        return from_folder(blend.parent, str(argument))
    return Path(argument)


def expanded(arguments: Iterable[str]) -> list[Path]:
    """The files that arguments name, with `*` and `?` filled in, which Windows shells leave to the program."""
    paths: list[Path] = []
    for path in map(located, arguments):
        pattern = str(path).replace("[", "[[]")  # as there, brackets are only part of a name
        matches = [] if os.path.lexists(path) else sorted(glob.glob(pattern))  # noqa: PTH207  it may be absolute
        paths += map(Path, matches or [str(path)])
    return paths


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--transcript-language", type=str.lower, choices=["auto", *LANGUAGES], help="default: found from the text"
    )
    group = parser.add_argument_group("sources with several speakers")
    group.add_argument(
        "--voices", type=int, choices=range(1, MOST_VOICES + 1), metavar="N", help="how many speak in a sound"
    )
    group.add_argument(
        "--voice", metavar="I|NAME", help="only this one: 1 speaks first; or a name in the transcript or timing file"
    )
    group.add_argument(
        "--channel", type=str.lower, choices=["left", "right", "both"], help="one side of a stereo sound"
    )
    group = parser.add_argument_group("timing files")
    group.add_argument("--file-fps", type=rate, metavar="FPS", help="the rate of a Moho file (default: the scene's)")


def reading_of(options: argparse.Namespace) -> dict[str, Any]:
    """Those options as arguments of `api.bake`."""
    same = {name: getattr(options, name) for name in ("voices", "voice", "channel", "file_fps")}
    return {"language": options.transcript_language, **same}


def check_voice(options: argparse.Namespace) -> None:
    voice, count = options.voice or "", options.voices
    if count and (not voice or (voice.isdecimal() and not 1 <= int(voice) <= count)):
        raise UsageError("--voices {count} needs --voice with a number from 1 to {count}", count=count)


def add_key_density(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--key-density", type=share, metavar="0..1", help="from the main poses to every pose (1)")


def key_density_of(options: argparse.Namespace, usual: float = 1.0) -> float:
    return usual if options.key_density is None else float(options.key_density)


def add_motion_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("motion")
    group.add_argument("--algorithm", choices=ALGORITHMS, help="default: natural, or curves for a curve file")
    group.add_argument("--style", choices=SETUPS, help="named settings, which the other options change")
    for name, meaning in {
        "morph-time": "how long one shape takes to become the next (100)",
        "rise-time": "how long the mouth takes to reach its first shape (100)",
        "close-time": "how long the mouth takes to come to rest (100)",
        "silence": "a shorter pause does not end the utterance (400)",
        "advance": "play everything this much earlier (0)",
    }.items():
        group.add_argument(f"--{name}", type=number, metavar="MS", help=meaning)
    group.add_argument("--finish-morphs", action="store_true", default=None, help="skip cues so that each morph ends")
    group.add_argument("--strength", type=number, metavar="0.1..1.5", help="natural: how far the mouth moves (1)")
    group.add_argument("--jaw", type=number, metavar="0..2", help="natural: how far the jaw opens (1)")
    group.add_argument("--lips", type=number, metavar="0..2", help="natural: how far the lips move (1)")
    group.add_argument("--in-range", action=argparse.BooleanOptionalAction, help="natural: visemes add up to 1 at most")
    group.add_argument("--smoothness", type=number, metavar="0..1", help="natural: crisp to smooth (0.5)")
    group.add_argument("--loudness", type=number, metavar="0..1", help="natural: how much loudness opens it (0.5)")
    group.add_argument(
        "--step", type=int, choices=range(4), help="natural: hold poses on ones, twos or threes (0: flow)"
    )


def add_face_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the rest of the face")
    group.add_argument("--face", action=argparse.BooleanOptionalAction, help="also key blinks, brows, eyes and head")
    for name, meaning in {
        "blinks": "how often it blinks",
        "brows": "how far the brows rise",
        "eyes": "how far the eyes dart and glance",
        "head": "how far the head nods and drifts",
    }.items():
        group.add_argument(f"--{name}", type=number, metavar="0..2", help=f"with --face: {meaning}; 0 is off (1)")
    group.add_argument("--look-at", metavar="OBJECT", help="with --face: what the eyes stay on")
    group.add_argument("--seed", type=int, metavar="N", help="with --face: another number gives another performance")
    group.add_argument("--emotion", type=str.lower, choices=[*EMOTIONS, NEUTRAL], help="a mood; a strip keeps it")
    group.add_argument("--emotion-amount", type=number, metavar="0..2", help="how strongly it shows (1)")


def face_of(options: argparse.Namespace, usual: Face | None = None) -> Face:
    return _with_options(usual or Face(enabled=False), vars(options) | {"enabled": options.face})


def motion_of(options: argparse.Namespace) -> Motion:
    return _with_options(SETUPS[options.style] if options.style else Motion(), vars(options))


def _with_options(usual: T, options: dict[str, Any]) -> T:
    given = {field.name: value for field in fields(usual) if (value := options.get(field.name)) is not None}
    try:
        return replace(usual, **given)
    except LipSyncError as error:
        raise UsageError.of(error) from None
