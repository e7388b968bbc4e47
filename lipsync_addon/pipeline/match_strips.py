"""Finds what has become of each line that was baked, after strips were renamed, moved, cut, copied or deleted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ..core.messages import LipSyncError
from ..keys.moves import NUDGE
from ..keys.record import Baked
from .line import PLACED, Line
from .shot import Shot

SAME_PLACE = 1e-3  # seconds


class Matches(NamedTuple):
    lines: dict[str, list[Line]]  # by a baked line's key: its strip, or the pieces of it
    deleted: set[str]  # known to be gone. A line with neither belongs to another scene or file


def match_strips(shot: Shot, baked: Sequence[Baked]) -> Matches:
    strips = [line for line in shot.lines if line.is_strip]
    if shot.picked is not None and not strips:
        same = [old for old in baked if _is_same_file_line(shot, old, shot.lines[0])]
        # After a move of the project, copies of one file are told apart by the folders that they are in.
        shared = {old.key: _shared_ending(Path(old.path), shot.lines[0].source.path) for old in same}
        return Matches({key: list(shot.lines) for key, count in shared.items() if count == max(shared.values())}, set())
    families, named = defaultdict(list), defaultdict(list)
    for line in strips:
        families[line.id].append(line)
        named[line.name].append(line)

    def family(old: Baked) -> list[Line]:
        return families[old.id] if old.id else named[old.name]

    ours = [old for old in baked if old.is_strip and not _is_another_scenes(old, family(old), shot)]
    matches: dict[str, list[Line]] = {}
    taken: set[Line] = set()

    def pair(old: Baked, candidates: Iterable[Line]) -> None:
        free = [line for line in candidates if line not in taken]
        if free and old.key not in matches:
            matches[old.key] = [
                min(free, key=lambda line: (-round(_overlap(old.heard, line.heard), 1), abs(line.origin - old.origin)))
            ]
            taken.update(matches[old.key])

    for old in ours:
        pair(old, (line for line in named[old.name] if old.id in ("", line.id) and has_sound_of(shot, old, line)))
    for old in (old for old in ours if old.key not in matches):
        pair(old, (line for line in family(old) if _is_in_place(shot, old, line)))
    for old in (old for old in ours if old.key not in matches):
        pair(old, (line for line in family(old) if has_sound_of(shot, old, line)))
    unclaimed = defaultdict(list)
    for line in (line for line in strips if line not in taken):
        unclaimed[line.id].append(line)
    for old in (old for old in ours if old.key in matches):
        _add_pieces(shot, old, matches[old.key], unclaimed[old.id], taken)
    for old in (old for old in ours if old.key not in matches):
        pair(old, (line for line in family(old) if line.name == old.name or abs(line.origin - old.origin) < SAME_PLACE))
    for old in (old for old in ours if old.key not in matches):
        if strip := [line for line in named[old.name] if line.id == old.id]:
            matches[old.key] = strip[:1]  # it was also baked on a part of the character by itself

    # A strip that was deleted and added again, or a character that was appended to a file that has its sound.
    orphans = [old for old in ours if old.key not in matches]
    by_sound = defaultdict(list)
    files = [old for old in baked if not old.is_strip]
    for line in strips if orphans or files else ():
        if line not in taken and (line.casting.speaker in shot.parts or line in (shot.picked or ())):
            by_sound[_take_of(shot, line)].append(line)
    for old in orphans:
        pair(old, (line for line in by_sound[shot.version(old.digest).first] if _is_in_place(shot, old, line)))
    for old in (old for old in orphans if old.key in shot.known):
        pair(old, by_sound[shot.version(old.digest).first])
    # A file that was baked, and then put on a strip in the same place.
    for old in files:
        heard = (line for line in by_sound[shot.version(old.digest).first] if line not in taken and not line.muted)
        if pieces := [line for line in heard if _is_in_place(shot, old, line)]:
            matches[old.key] = pieces
            taken.update(pieces)
    return Matches(
        matches, {old.key for old in orphans if old.key not in matches and (old.key in shot.known or family(old))}
    )


def placed_matches(shot: Shot, baked: Iterable[Baked]) -> dict[str, list[Line]]:
    """The earlier bakes of the shot's file that have their keys where it is to go."""
    line, matches = shot.lines[0], {}
    for old in (old for old in baked if not old.is_strip):
        frame, keyed = line.origin * shot.fps, old.clocks[0].zero - old.nudge * old.fps
        was_there = abs(old.origin * old.fps - frame) < SAME_PLACE and abs(keyed - frame) <= NUDGE * old.fps
        is_there = was_there or abs(keyed - frame) < SAME_PLACE
        if is_other_version(shot, old, line):
            delay = shot.version(line.source.digest).delay - shot.version(old.digest).delay
            is_there |= abs(line.origin + delay - old.origin) * shot.fps < 1
        elif Path(old.path).name != line.source.path.name or not (line.id == PLACED or _is_same_file(shot, old, line)):
            continue
        if is_there:
            matches[old.key] = [line]
    return matches


def has_sound_of(shot: Shot, old: Baked, line: Line) -> bool:
    """Whether it plays the same take, from whichever file. One that is missing is taken to be the same."""
    return _take_of(shot, line) in (shot.version(old.digest).first, None)


def says_the_same(shot: Shot, old: Baked, match: Line) -> bool:
    """Another recording is other speech. A timing file that has changed is the same speech with its cues fixed."""
    return has_sound_of(shot, old, match) or not match.source.is_sound


def _take_of(shot: Shot, line: Line) -> str | None:
    try:
        return shot.version(line.source.digest).first
    except LipSyncError:
        return None


def is_other_version(shot: Shot, old: Baked, line: Line) -> bool:
    return _take_of(shot, line) == shot.version(old.digest).first and line.source.digest != old.digest


def _overlap(first: tuple[float, float], second: tuple[float, float]) -> float:
    return min(first[1], second[1]) - max(first[0], second[0])


def _is_in_place(shot: Shot, old: Baked, line: Line) -> bool:
    return (
        abs(line.origin - old.origin) < SAME_PLACE
        and _overlap(old.heard, line.heard) > 0
        and has_sound_of(shot, old, line)
    )


def _is_another_scenes(old: Baked, family: Sequence[Line], shot: Shot) -> bool:
    """A strip that was copied to this scene has the id of the original, which keeps its line while it stays put."""
    others = shot.elsewhere.get(old.id or old.name, ())
    if not others or any(_is_in_place(shot, old, line) for line in family):
        return False
    return not family or any(_is_in_place(shot, old, line) for line in others)


def _add_pieces(shot: Shot, old: Baked, pieces: list[Line], family: Sequence[Line], taken: set[Line]) -> None:
    """The pieces of a cut strip play different parts of its sound, unlike its copies."""
    for line in sorted(family, key=lambda line: abs(line.origin - old.origin)):
        is_apart = all(_overlap(line.heard, piece.heard) < 1.01 / shot.fps for piece in pieces)
        if line not in taken and is_apart and _overlap(old.heard, line.heard) > 0 and has_sound_of(shot, old, line):
            pieces.append(line)
            taken.add(line)


def _is_same_file_line(shot: Shot, old: Baked, line: Line) -> bool:
    if old.is_strip or not old.id:
        return not old.is_strip and old.name == line.name and (line.id == PLACED or has_sound_of(shot, old, line))
    return old.id == line.id != PLACED and (_is_same_file(shot, old, line) or is_other_version(shot, old, line))


def _is_same_file(shot: Shot, old: Baked, line: Line) -> bool:
    """By its path or, where the project has moved since, by its name and content."""
    path = Path(old.path)
    return path == line.source.path or (
        path.name == line.source.path.name and has_sound_of(shot, old, line) and not path.exists()
    )


def _shared_ending(first: Path, second: Path) -> int:
    pairs = zip(reversed(first.parts), reversed(second.parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
