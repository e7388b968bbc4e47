"""Where the rows of words, cues and turns lie in an editor, and what is under the pointer."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...blender.compat import sequencer_scene
from ...blender.scene.sources import fps_of
from ...core.arrays import Floats
from ...core.edits.cues import nearest, overlapping
from ...core.face import GESTURES
from ...core.messages import LipSyncError
from ...core.warps import moments_at
from ..context import settings_of
from . import edit_mode
from .edit_mode import LOWEST, RULER
from .shown_line import ShownLine, shown_line

# In pixels, at an interface scale of 1.
SCROLL_BAR, MARKERS, KEY_ROW, EDGE = 16, 42, 20, 4
HEIGHTS = {"cues": 18, "words": 24, "turns": 14} | dict.fromkeys(GESTURES, 14)  # from the bottom up
TIERS = {"cues": ("cues",), "words": ("words", "vocalisations"), "turns": ("turns",)}  # of each row
TIERS |= {kind: (kind,) for kind in GESTURES}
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
    shown: ShownLine
    region: Any
    scale: float
    rows: dict[str, Row]
    body: Row  # the editor between its ruler and its markers or scroll bar, with the rows

    def xs_of(self, moments: Floats) -> Floats:
        left, right = self._frames
        return (self.shown.frames_at(moments) - left) * float(self.region.width / (right - left))

    def moments_at(self, xs: Floats) -> Floats:
        line = self.shown.line
        return moments_at(line.warp or (), self.frame_at(xs) / fps_of(self.shown.scene) - line.origin)

    def frame_at(self, x: Any) -> Any:
        left, right = self._frames
        return left + x * (right - left) / self.region.width

    def moment_at(self, x: float) -> float:
        return float(self.moments_at(np.array(float(x))))

    def visible(self, tier: str) -> range:
        start, end = self.shown.line.heard
        return overlapping(
            self.shown.tier(tier), max(self.moment_at(0), start), min(self.moment_at(self.region.width), end)
        )

    def contains(self, x: float, y: float) -> bool:
        """The margins are left to the scroll bars, and to the arrows that open a sidebar."""
        margin = SCROLL_BAR * self.scale
        return bool(margin <= x < self.region.width - margin and self.body.bottom <= y < self.body.top)

    def hit(self, x: float, y: float) -> Hit | None:
        hits = (self._hit(tier, x) for tier, row in self.tiers.items() if row.bottom <= y < row.top)
        return min(filter(None, hits), key=lambda hit: self._distance(hit, x), default=None)

    @property
    def tiers(self) -> dict[str, Row]:
        return {tier: row for name, row in self.rows.items() for tier in TIERS[name] if self.shown.tier(tier)}

    def _distance(self, hit: Hit, x: float) -> float:
        start, end = self.xs_of(np.array(self.shown.tier(hit.tier)[hit.place][:2])).tolist()
        return float(max(start - x, x - end))

    def _hit(self, tier: str, x: float) -> Hit | None:
        place = nearest(self.shown.tier(tier), self.moment_at(x))
        if place not in self.visible(tier):
            return None
        start, end = self.xs_of(np.array(self.shown.tier(tier)[place][:2])).tolist()
        grip = min(EDGE * self.scale, (end - start) / 4)
        if end - start < NARROWEST * self.scale or not start - grip <= x <= end + grip:
            return None
        return Hit(tier, place, "START" if x < start + grip else "END" if x > end - grip else "")

    @property
    def _frames(self) -> tuple[float, float]:
        view = self.region.view2d
        return view.region_to_view(0, 0)[0], view.region_to_view(self.region.width, 0)[0]


def band_of(context: Any) -> Band | None:
    """None where this region shows none."""
    is_editing, is_sequencer = edit_mode.is_on(context.area), context.area.type == "SEQUENCE_EDITOR"
    is_wanted = is_editing or (settings_of(context).show_cues and edit_mode.has_takes())
    if is_wanted and context.region.type == "WINDOW" and edit_mode.shows_time(context.area):
        with suppress(LipSyncError):
            shown = shown_line(context, with_gestures=is_editing)
            if shown.scene == ((is_sequencer and sequencer_scene()) or context.scene):
                band = _laid_out(shown, context, is_editing, is_sequencer)
                return band if band.rows and (is_editing or _is_clear(band, is_sequencer)) else None
    return None


def _laid_out(shown: ShownLine, context: Any, is_editing: bool, is_sequencer: bool) -> Band:
    """As many rows as fit below the ruler, which stays free for scrubbing. Outside Edit Words, only the first."""
    scale = context.preferences.system.ui_scale
    top = room = context.region.height - RULER * scale
    wanted, fitting = [row for row in ("words", "cues", "turns", *GESTURES) if any(map(shown.tier, TIERS[row]))], {}
    if shown.take.level and "words" not in wanted:
        wanted.append("words")  # for the loudness alone
    for tier in wanted if is_editing else wanted[:1]:
        if (height := int(min(HEIGHTS[tier] * scale, room))) >= LOWEST * scale:
            fitting[tier], room = height, room - height
    heights = {tier: fitting[tier] for tier in HEIGHTS if tier in fitting}
    has_markers = context.space_data.show_markers and len(shown.scene.timeline_markers)
    bottom = min((MARKERS if has_markers else SCROLL_BAR) * scale, room)
    # Away from what each editor shows first: strips are at the bottom, and keys at the top.
    edges = np.cumsum([round(room if is_sequencer else bottom), *heights.values()]).tolist()
    rows = dict(zip(heights, map(Row, edges, edges[1:]), strict=True))
    return Band(shown, context.region, scale, rows, Row(round(bottom), top))


def _is_clear(band: Band, is_sequencer: bool) -> bool:
    """Of the first row of keys; or of all strips and markers, since the Sequencer has no way to draw behind them."""
    scene: Any = band.shown.scene
    (row,) = band.rows.values()
    if not is_sequencer:
        return row.top <= band.body.top - KEY_ROW * band.scale
    low, high = (band.region.view2d.region_to_view(0, y)[1] for y in row)
    strips = scene.sequence_editor.strips_all if scene.sequence_editor else ()
    is_on_markers = scene.timeline_markers and row.bottom < MARKERS * band.scale
    return not is_on_markers and not any(low - 1 < strip.channel < high for strip in strips)
