"""Where the rows of words, cues and turns lie in the Timeline and the Sequencer, and what is under the pointer."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...blender.compat import sequencer_scene
from ...blender.scene.sources import fps_of
from ...core.arrays import Floats
from ...core.edits.cues import nearest, overlapping
from ...core.messages import LipSyncError
from ...core.warps import moments_at
from ..context import settings_of
from .sheet import Sheet, sheet_of

EDITORS = ("DOPESHEET_EDITOR", "SEQUENCE_EDITOR")
# In pixels, at an interface scale of 1.
SCROLL_BAR, MARKERS, RULER, GRIP = 16, 42, 24, 4
HEIGHTS = {"cues": 18, "words": 24, "turns": 14}  # from the bottom up
LOWEST = 12  # of a row that is squeezed in
NARROWEST = 2  # of an item that can be taken hold of


class Row(NamedTuple):
    bottom: float
    top: float


class Hit(NamedTuple):
    tier: str
    place: int
    edge: str  # "START", "END", or "" for the item as a whole


@dataclass(frozen=True)
class Band:
    sheet: Sheet
    region: Any
    scale: float
    rows: dict[str, Row]

    def xs_of(self, moments: Floats) -> Floats:
        left, right = self._frames
        return (self.sheet.frames_at(moments) - left) * float(self.region.width / (right - left))

    def moments_at(self, xs: Floats) -> Floats:
        (left, right), line = self._frames, self.sheet.line
        frames = left + xs * (right - left) / self.region.width
        return moments_at(line.warp or (), frames / fps_of(self.sheet.scene) - line.origin)

    def moment_at(self, x: float) -> float:
        return float(self.moments_at(np.array(float(x))))

    def visible(self, tier: str) -> range:
        start, end = self.sheet.line.heard
        return overlapping(
            self.sheet.tier(tier), max(self.moment_at(0), start), min(self.moment_at(self.region.width), end)
        )

    def row_at(self, x: float, y: float) -> str | None:
        is_inside = 0 <= x < self.region.width - SCROLL_BAR * self.scale
        return next((tier for tier, row in self.rows.items() if is_inside and row.bottom <= y < row.top), None)

    def hit(self, x: float, y: float) -> Hit | None:
        if not (tier := self.row_at(x, y)):
            return None
        place = nearest(self.sheet.tier(tier), self.moment_at(x))
        if place not in self.visible(tier):
            return None
        start, end = self.xs_of(np.array(self.sheet.tier(tier)[place][:2])).tolist()
        grip = min(GRIP * self.scale, (end - start) / 4)
        if end - start < NARROWEST * self.scale or not start - grip <= x <= end + grip:
            return None
        return Hit(tier, place, "START" if x < start + grip else "END" if x > end - grip else "")

    @property
    def _frames(self) -> tuple[float, float]:
        view = self.region.view2d
        return view.region_to_view(0, 0)[0], view.region_to_view(self.region.width, 0)[0]


def is_timeline(context: Any) -> bool:
    area, region = context.area, context.region
    is_main = bool(area and region and area.type in EDITORS and region.type == "WINDOW")
    return is_main and settings_of(context).show_cues and any(len(scene.lipsync_takes) for scene in _scenes())


def band_of(context: Any) -> Band | None:
    """None where this region shows none."""
    with suppress(LipSyncError):
        if is_timeline(context):
            sheet, is_sequencer = sheet_of(context), context.area.type == "SEQUENCE_EDITOR"
            if sheet.scene == ((is_sequencer and sequencer_scene()) or context.scene):
                scale = context.preferences.system.ui_scale
                return Band(sheet, context.region, scale, _rows(sheet, context, scale, is_sequencer))
    return None


def _rows(sheet: Sheet, context: Any, scale: float, is_sequencer: bool) -> dict[str, Row]:
    """As many as there is room for below the ruler, which must stay free for scrubbing."""
    highest, fitting = context.region.height - RULER * scale, {}
    wanted = [tier for tier in ("words", "cues", "turns") if sheet.tier(tier)]
    if sheet.take.level and not sheet.take.words:
        wanted.append("words")  # for the loudness alone
    for tier in wanted:
        if (height := int(min(HEIGHTS[tier] * scale, highest))) >= LOWEST * scale:
            fitting[tier], highest = height, highest - height
    heights = {tier: fitting[tier] for tier in HEIGHTS if tier in fitting}
    has_markers = context.space_data.show_markers and len(sheet.scene.timeline_markers)
    # Away from what each editor shows first: strips are at the bottom, and keys at the top.
    bottom = highest if is_sequencer else min((MARKERS if has_markers else SCROLL_BAR) * scale, highest)
    edges = np.cumsum([round(bottom), *heights.values()]).tolist()
    return dict(zip(heights, map(Row, edges, edges[1:]), strict=True))


def _scenes() -> Any:
    return bpy.data.scenes
