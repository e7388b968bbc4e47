"""The words, cues and turns of the current line, and which of them are being edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ...blender.editor import Editor
from ...blender.scene.sources import fps_of
from ...blender.storage.takes import Takes
from ...core.arrays import Floats
from ...core.edits.cues import nearest, overlapping
from ...core.edits.directions import Directions
from ...core.edits.words import Span
from ...core.face import GESTURES
from ...core.messages import LipSyncError
from ...core.timeline import Cue, Take
from ...pipeline.line import Line
from ..context import current_character, edited_line, settings_of, shot_scene


@dataclass(frozen=True)
class ShownLine:
    scene: bpy.types.Scene
    editor: Editor
    directions: Directions
    take: Take
    settings: Any  # the panel's, which hold the selection

    @property
    def line(self) -> Line:
        return self.editor.line

    @property
    def cues(self) -> tuple[Cue, ...]:
        return self.take.cues or ()

    @property
    def voices(self) -> tuple[str, ...]:
        return self.directions.voices_of(self.take)

    @property
    def now(self) -> float:
        """The playhead, in the source's time."""
        return self.time_at(self.scene.frame_current)

    def tier(self, name: str) -> Sequence[Any]:
        """`name` is "cues", "words", "vocalisations", "turns" or a kind of gesture."""
        return getattr(self.take, name) or ()

    def heard(self, tier: str = "cues") -> range:
        """Those that the strip's trim leaves."""
        return overlapping(self.tier(tier), *self.line.heard)

    @property
    def active(self) -> int:
        """The cue at the playhead. Several can share a frame, so the last one clicked comes first."""
        if not self.heard():
            raise LipSyncError("This line has no cues")
        tier, places = self.selected or ("", range(0))
        return places[0] if tier == "cues" and len(places) == 1 else self.nearest("cues", self.now)

    @property
    def selected(self) -> tuple[str, range] | None:
        """What was clicked. Several stay selected; a single one only until the playhead moves on."""
        selection = self.settings.selection
        if selection.source != self.line.source.digest:
            return None
        places = self.mostly_in(selection.tier, Span(selection.start, selection.end))
        places = range(
            max(places.start, self.heard(selection.tier).start), min(places.stop, self.heard(selection.tier).stop)
        )
        is_current = len(places) > 1 or (places and selection.frame == self.scene.frame_current)
        return (selection.tier, places) if is_current else None

    @property
    def target(self) -> tuple[str, range]:
        """What an edit is made to: the selection, or else the word or laugh at the playhead, or else the cue."""
        if selected := self.selected:
            return selected
        active = self.active
        middle = sum(self.cues[active][:2]) / 2
        for tier in ("words", "vocalisations"):
            if (items := self.tier(tier)) and items[place := nearest(items, middle)].start <= middle <= items[
                place
            ].end:
                return tier, range(place, place + 1)
        return "cues", range(active, active + 1)

    def items(self, tier: str, places: range) -> Sequence[Any]:
        return self.tier(tier)[places.start : places.stop]

    @property
    def target_words(self) -> Sequence[Any]:
        """The words, or else the laugh, that the target is a part of. Other cues stand for themselves."""
        span = Span.of(items := self.items(*self.target))
        wholes = (self.items(tier, overlapping(self.tier(tier), *span)) for tier in ("words", "vocalisations"))
        return next(filter(None, wholes), items)

    def nearest(self, tier: str, time: float) -> int:
        heard = self.heard(tier)
        return min(max(nearest(self.tier(tier), time), heard[0]), heard[-1])

    def mostly_in(self, tier: str, span: Span) -> range:
        items, places = self.tier(tier), overlapping(self.tier(tier), *span)
        if places and sum(items[places[0]][:2]) / 2 < span.start:
            places = places[1:]
        return places[:-1] if places and sum(items[places[-1]][:2]) / 2 > span.end else places

    def select(self, tier: str, span: Span) -> None:
        selection = self.settings.selection
        selection.source, selection.tier, selection.frame = self.line.source.digest, tier, self.scene.frame_current
        selection.start, selection.end = span

    def deselect(self) -> None:
        self.settings.selection.source = ""

    def go_to(self, tier: str, span: Span) -> None:
        self.scene.frame_current = self.frame_of(span)
        self.select(tier, span)

    def time_at(self, frame: float) -> float:
        return self.line.moment_at(frame / fps_of(self.scene))

    def after_frames(self, moment: float, frames: float, to_whole: bool = False) -> float:
        """The seconds of the source from a moment to so many frames later, or to the whole frame nearest there."""
        frame = float(self.frames_at(np.array(moment))) + frames
        return round(self.time_at(round(frame) if to_whole else frame) - moment, 6)

    def frame_of(self, item: Any) -> int:
        """The frame nearest to the middle of what is heard of a word or a cue."""
        start, end = self.line.heard
        return round(float(self.frames_at(np.array((max(item.start, start) + min(item.end, end)) / 2))))

    def frames_at(self, moments: Floats) -> Floats:
        return self.line.played_at(moments) * fps_of(self.scene)


def editor_of(context: Any) -> Editor:
    return Editor(edited_line(context), context.scene, current_character(context))


def shown_line(context: Context, with_gestures: bool = False) -> ShownLine:
    """Raises with what is missing."""
    editor = editor_of(context)
    with_gestures |= settings_of(context).selection.tier in GESTURES  # otherwise they are not worth the time
    take = editor.take_with_gestures if with_gestures else editor.take
    return ShownLine(shot_scene(context), editor, Takes().directions(editor.line), take, settings_of(context))
