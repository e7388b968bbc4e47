"""Writes each clip in the terms of VRM or MMD, whatever the rig."""

from collections.abc import Sequence
from pathlib import Path

from .. import formats
from ..core.face import WINKS
from ..core.messages import LipSyncError, Message, listed
from ..core.steps import Pause, Steps
from ..core.timeline import Curves, Take
from ..core.visemes import SHAPES
from ..formats.writers.vmd import own_morphs
from .character import Character
from .files import Clip
from .rows import RowReader
from .tracks import WEIGHT

_SEEN = 0.15  # a row that stays below this is not missed
_MMD_WINKS = dict(zip(("ウィンク", "ウィンク右", "ウィンク２", "ｳｨﾝｸ２右"), WINKS * 2, strict=True))


def write_motions(character: Character, clips: Sequence[Clip], files: Sequence[Path]) -> Steps[list[Message]]:
    kind, lost, speaks = files[0].suffix.lower()[1:], list[str](), False
    reader = RowReader(character, {mood.emotion for clip in clips for mood in clip.cut.take.moods or ()})
    known = {each.name for each in character.posed}
    for (cut, motion, _), file in zip(clips, files, strict=True):
        rows = reader.rows(motion, cut.take, character.fps)
        speaks |= not rows.keys().isdisjoint(SHAPES)
        weights = {each.name: motion.of(each, character.rest)[:, 0] for each in motion.tracks if each.kind == WEIGHT}
        if kind == "vmd":
            rows = own_morphs(rows, weights)
        else:
            for name in sorted((weights.keys() & _MMD_WINKS.keys()) - known):
                rows[_MMD_WINKS[name]] = rows.get(_MMD_WINKS[name], 0.0) + weights.pop(name)
        lost += (name for name in weights if name not in known and name not in rows)
        lost += formats.WRITERS[kind].lacks([row for row, values in rows.items() if values.max() > _SEEN])
        file.write_bytes(formats.encoded(Take(curves=Curves(motion.times, rows)), kind, character.fps))
        yield Pause.BREATH
    if not speaks:
        raise LipSyncError("The lines of '{name}' move no mouth shape that its mapping knows", name=character.name)
    return [Message("A {kind} file has no place for: {names}", kind=kind.upper(), names=listed(lost, 12))] * bool(lost)
