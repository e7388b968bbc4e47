"""What the panel shows of a character, worked out at most once a second however often it is redrawn."""

import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import bpy
from bpy.types import Object

from ...blender.rig import find_rig
from ...blender.rig.detect.face import editable_face
from ...blender.rig.drawings.set_up import has_switch
from ...blender.rig.edit.editing import editable_mapping
from ...blender.rig.edit.store import stored_text
from ...core.face import FACE_ROWS
from ...core.messages import LipSyncError, Message
from ...mapping.mouth_sets import set_names
from ...mapping.preset import Preset, Target

_FRESH_SECONDS = 1.0


class State(NamedTuple):
    mapping: Preset
    edited: bool
    error: Message | None = None
    notes: tuple[Message, ...] = ()
    has_switch: bool = False
    face: Callable[[], Mapping[str, tuple[Target, ...]]] = dict  # looked for only once its rows are shown

    def targets(self, row: str) -> tuple[Target, ...]:
        return (self.face() if row in FACE_ROWS else self.mapping.visemes).get(row, ())


_latest: dict[tuple[int, str | None, int], tuple[float, State]] = {}


def state_of(character: Object) -> State:
    stored = stored_text(character)
    key = character.session_uid, stored, sum(len(keys.key_blocks) for keys in bpy.data.shape_keys)
    if key not in _latest or time.monotonic() - _latest[key][0] > _FRESH_SECONDS:
        state = _look_at(character, stored is not None)._replace(face=cache(partial(_face_of, character.session_uid)))
        _latest.clear()
        _latest[key] = time.monotonic(), state
    return _latest[key][1]


def _face_of(session_uid: int) -> Mapping[str, tuple[Target, ...]]:
    """By a number, since an undo may come between the two looks at the character."""
    try:
        return next((editable_face(obj) for obj in bpy.data.objects if obj.session_uid == session_uid), {})
    except LipSyncError:
        return {}  # the mouth's mapping has the same fault, and shows it


def _look_at(character: Object, edited: bool) -> State:
    mapping = Preset("", {})
    try:
        mapping = editable_mapping(character)
        return State(
            mapping,
            edited,
            notes=find_rig(character).notes,
            has_switch=bool(set_names(mapping)) and has_switch(character),
        )
    except LipSyncError as error:
        # A copy, since the error's traceback holds on to Blender's data.
        return State(mapping, edited, Message.of(error))
