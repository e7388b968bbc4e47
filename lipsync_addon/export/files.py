"""The files of an export: their names, the list of clips beside them, and putting them all in place at once."""

import filecmp
import json
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..core.files import may_hold_work, written_whole
from ..core.messages import LipSyncError
from .lines import Cut
from .tracks import Motion, Pose

LAYOUT_VERSION = 1
_LONGEST_NAME = 120  # bytes of a clip's name in that of a file

Replacing = Callable[[Path], AbstractContextManager[object]]  # what is done around replacing a file


class Clip(NamedTuple):
    cut: Cut
    motion: Motion
    is_loop: bool = False


class Model(NamedTuple):
    """What is added to a file that Blender has written."""

    objects: Mapping[str, Any]  # the artist's objects and materials, by the names that their copies have in the file
    bind: Pose  # as the file has it
    rest: Pose
    empty_keys: Mapping[Any, Collection[str]]  # by object
    clips: Sequence[Clip]
    fps: float


@contextmanager
def refusing_work(path: Path) -> Iterator[None]:
    if may_hold_work(path):
        raise LipSyncError("{file} may be someone's work: choose another name, or Overwrite (--force)", file=path)
    yield


def unique(names: Iterable[str]) -> list[str]:
    """Also on a disk that ignores case."""
    found: dict[str, str] = {}
    for name in names:
        number, own = 1, name
        while (key := unicodedata.normalize("NFC", own).casefold()) in found:
            number += 1
            own = f"{name}_{number}"
        found[key] = own
    return list(found.values())


def file_names(path: Path, clips: Iterable[str]) -> list[str]:
    safe = (re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[:_LONGEST_NAME] for name in clips)
    return [f"{path.stem}_{name}{path.suffix}" for name in unique(name.decode(errors="ignore") for name in safe)]


def clip_list(path: Path, speaker: str, fps: float, clips: Sequence[Clip], files: Sequence[str]) -> bytes:
    """The JSON file. Its layout is in docs/reference/formats.md."""

    def timed(items: Iterable[Any], *fields: str) -> list[dict[str, Any]]:
        values = ({name: getattr(each, name) for name in ("start", "end", *fields)} for each in items)
        return [
            {name: each if isinstance(each, str) else round(float(each), 4) for name, each in row.items()}
            for row in values
        ]

    def entry(clip: Clip, file: str) -> dict[str, Any]:
        cut, take = clip.cut, clip.cut.take
        sounds = [_relative(each.sound, path.parent) if each.sound else None for each in cut.heard]
        lines = [
            line | {"sound": sound} for line, sound in zip(timed(cut.heard, "name", "offset"), sounds, strict=True)
        ]
        is_own_time = len(lines) == 1 and lines[0]["start"] == lines[0]["offset"]
        return {
            "name": cut.name,
            "file": file,
            "length": round(float(clip.motion.times[-1]), 4),
            "loop": clip.is_loop,
            "speaker": speaker,
            "sound": sounds[0] if is_own_time else None,
            "lines": lines,
            "words": timed(take.words, "text"),
            "visemes": timed(take.cues or (), "viseme"),
            "emotions": timed(take.moods or (), "emotion", "amount"),
        }

    document = {"version": LAYOUT_VERSION, "fps": round(fps, 4), "clips": list(map(entry, clips, files))}
    return json.dumps(document, ensure_ascii=False, indent=1).encode(errors="replace")


def deliver(source: Path, folder: Path, replacing: Replacing) -> None:
    """Replaces no file until all are whole. They are copied: moved, on Windows only their owner could read them."""
    files = {file: folder / file.relative_to(source) for file in source.rglob("*") if file.is_file()}
    with ExitStack() as whole:
        for file, target in files.items():
            if not (target.is_file() and filecmp.cmp(file, target, shallow=False)):
                whole.enter_context(replacing(target))
        for file, target in files.items():
            shutil.copyfile(file, whole.enter_context(written_whole(target)))


def _relative(sound: Path, folder: Path) -> str:
    with suppress(ValueError):  # on another drive
        sound = Path(os.path.relpath(sound, folder))
    return sound.as_posix()
