"""Draws the current line in the editors that show time: its cues, words, laughs, loudness, turns and gestures."""

import colorsys
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import blf
import bpy
import gpu
import numpy as np
from bpy.app.translations import pgettext_iface
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...blender.scene.sources import by_uid
from ...core.arrays import Floats
from ...core.edits.cues import UNSURE
from ...core.edits.words import Span, amount_of
from ...core.face import GESTURES
from ...core.timeline import Take
from ...core.visemes import CONSONANTS, VOWELS
from ...core.vocalisations import BREATH
from ...core.words import Guess
from . import edit_mode
from .band import Band, Row, band_of
from .gestures import GESTURE_NAMES
from .shown_line import ShownLine

Colour = tuple[float, ...]

MOST_DRAWN = 400  # zoomed further out, only a sample of a row is drawn
LOUDNESS_RANGE = 32  # decibels below the loudest that is in view
COLOURS: dict[str, Colour] = (
    {name: (*colorsys.hsv_to_rgb(0.45 + 0.03 * index, 0.45, 0.5), 0.9) for index, name in enumerate(CONSONANTS)}
    | {name: (*colorsys.hsv_to_rgb(0.04 + 0.035 * index, 0.6, 0.58), 0.9) for index, name in enumerate(VOWELS)}
    | {"PP": (0.65, 0.2, 0.35, 0.9)}
)
BACKGROUND, LOUDNESS = (0.08, 0.08, 0.08, 0.8), (0.2, 0.32, 0.42, 1.0)
GAP, DIMMED = (0.0, 0.0, 0.0, 0.9), (0.08, 0.08, 0.08, 0.7)
FAINT = 0.6  # the opacity of the band outside Edit Words
WORD, GUESS, BIGGER, SMALLER = (1, 1, 1, 0.13), (1, 1, 1, 0.05), (1, 0.55, 0.1, 0.42), (0.45, 0.35, 1, 0.4)
VOCALISED, BREATHED = (0.15, 0.75, 0.45, 0.5), (0.15, 0.75, 0.45, 0.16)
GESTURE = (0.3, 0.45, 0.8, 0.85)
UNSURE_MARK, WHITE, GREY = (1.0, 0.85, 0.1, 1.0), (1.0, 1.0, 1.0, 1.0), (0.72, 0.72, 0.72, 1.0)


class Preview(NamedTuple):
    """What a drag would come to."""

    take: Take
    tier: str
    span: Span


previews: list[Preview] = []  # one, during a drag


def register(undo: ExitStack) -> None:
    stages: Any = [
        *product((bpy.types.SpaceDopeSheetEditor, bpy.types.SpaceGraphEditor), ("PRE_VIEW", "POST_PIXEL")),
        (bpy.types.SpaceSequenceEditor, "POST_PIXEL"),
    ]
    for space, stage in stages:
        undo.callback(space.draw_handler_remove, space.draw_handler_add(_draw, (stage,), "WINDOW", stage), "WINDOW")


class _Canvas:
    """Collects boxes and labels, to draw the boxes in one batch."""

    def __init__(self, band: Band, opacity: float) -> None:
        self.scale, self.width, self.opacity = band.scale, band.region.width, opacity
        self.boxes: list[tuple[float, ...]] = []
        self.labels: list[tuple[str, float, float, Row, Colour, bool]] = []

    def box(self, start: float, end: float, row: Row, colour: Colour) -> None:
        self.boxes.append((start, end, *row, *colour[:3], colour[3] * self.opacity))

    def outline(self, start: float, end: float, row: Row, colour: Colour) -> None:
        thick = max(round(1.5 * self.scale), 1)
        for side in (start, end - thick):
            self.box(side, side + thick, row, colour)
        for side in (row.bottom, row.top - thick):
            self.box(start, end, Row(side, side + thick), colour)

    def label(self, text: str, start: float, end: float, row: Row, colour: Colour, may_cut: bool) -> None:
        start, end = max(start, 0), min(end, self.width)
        if end - start > 6 * self.scale:
            self.labels.append((text, start, end, row, colour, may_cut))

    def draw(self) -> None:
        boxes = np.array(self.boxes, np.float32).reshape(-1, 8)
        corners = boxes[:, [0, 2, 1, 2, 1, 3, 0, 2, 1, 3, 0, 3]].reshape(-1, 2)
        shader = gpu.shader.from_builtin("FLAT_COLOR")
        gpu.state.blend_set("ALPHA")
        content: Any = {"pos": np.ascontiguousarray(corners), "color": np.repeat(boxes[:, 4:], 6, axis=0)}
        batch: Any = batch_for_shader(shader, "TRIS", content)
        batch.draw(shader)
        gpu.state.blend_set("NONE")
        blf.size(0, 11 * self.scale)
        for text, start, end, row, colour, may_cut in self.labels:
            fitted = _fitted(text, end - start, may_cut)
            blf.color(0, colour[0], colour[1], colour[2], self.opacity)
            blf.position(
                0, round((start + end - blf.dimensions(0, fitted)[0]) / 2), round(sum(row) / 2 - 4 * self.scale), 0
            )
            blf.draw(0, fitted)


def _fitted(text: str, room: float, may_cut: bool) -> str:
    if (width := blf.dimensions(0, text)[0]) <= room:
        return text
    letters = int(len(text) * room / width) - 1
    return f"{text[:letters]}…" if may_cut and letters > 1 else ""


def _draw(stage: str) -> None:
    """Outside Edit Words the band is drawn before the keys, so that it can hide none."""
    context: Any = bpy.context
    is_editing, region = edit_mode.is_on(context.area), context.region
    is_behind = not is_editing and context.area.type != "SEQUENCE_EDITOR"
    if is_behind != (stage == "PRE_VIEW") or not (band := band_of(context)):
        return
    if previews:
        band = replace(band, shown=replace(band.shown, take=previews[0].take))
    canvas = _Canvas(band, 1 if is_editing else FAINT)
    if is_editing:
        canvas.box(0, region.width, band.body, DIMMED)
        accent = context.preferences.themes[0].user_interface.wcol_tool.inner_sel
        canvas.outline(0, region.width, Row(0, region.height), tuple(accent))
    _add_loudness(canvas, band)
    for tier, row in band.tiers.items():
        places = band.visible(tier)
        items = band.shown.tier(tier)[places.start : places.stop : len(places) // MOST_DRAWN + 1]
        for item, (start, end) in zip(items, _edges(band, items).tolist(), strict=True):
            _add_item(canvas, band.shown, tier, item, start, max(end - 1, start + 1), row)
    if is_editing and (marked := _marked(band.shown)) and marked[0] in band.tiers:
        start, end = _edges(band, [marked[1]])[0]
        canvas.outline(start, end, band.tiers[marked[0]], WHITE)
    matrix: Any = gpu.matrix
    with matrix.push_pop_projection():  # before the keys, the units are frames
        in_pixels = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / region.width, 2 / region.height, 1, 1))
        matrix.load_projection_matrix(in_pixels)
        if canvas.boxes:
            canvas.draw()


def _edges(band: Band, items: Any) -> Floats:
    return band.xs_of(np.array([item[:2] for item in items], float).reshape(-1, 2).clip(*band.shown.line.heard))


def _marked(shown: ShownLine) -> tuple[str, Span] | None:
    if previews:
        return previews[0].tier, previews[0].span
    return (selected[0], Span.of(shown.items(*selected))) if (selected := shown.selected) else None


def _add_item(canvas: _Canvas, shown: ShownLine, tier: str, item: Any, start: float, end: float, row: Row) -> None:
    if tier == "cues":
        canvas.box(start, end, row, COLOURS[item.viseme])
        if item.confidence < UNSURE:
            canvas.box(start, end, Row(row.top - 3 * canvas.scale, row.top), UNSURE_MARK)
        canvas.label(item.viseme, start, end, row, WHITE, may_cut=False)
    elif tier == "words":
        amount, is_guess = amount_of(shown.take, item), isinstance(item, Guess)
        canvas.box(start, end, row, BIGGER if amount > 1 else SMALLER if amount < 1 else GUESS if is_guess else WORD)
        canvas.box(end, end + 1, row, GAP)
        canvas.label(item.text + "?" * is_guess, start, end, row, GREY if is_guess else WHITE, may_cut=True)
    elif tier == "vocalisations":
        canvas.box(start, end, row, BREATHED if item.kind == BREATH else VOCALISED)
        canvas.label(
            f"[{pgettext_iface(item.kind.title())}{'?' * item.guessed}]",
            start,
            end,
            row,
            GREY if item.kind == BREATH else WHITE,
            may_cut=True,
        )
    elif tier in GESTURES:
        canvas.box(start, end, row, GESTURE)
        canvas.label(pgettext_iface(GESTURE_NAMES[tier]), start, end, row, WHITE, may_cut=True)
    else:
        canvas.box(
            start, end, row, (*colorsys.hsv_to_rgb((0.58 + 0.37 * shown.voices.index(item.voice)) % 1, 0.6, 0.55), 0.95)
        )
        character = by_uid(bpy.data.objects, dict(shown.line.casting.voices).get(item.voice))
        canvas.label(character.name if character else item.voice, start, end, row, WHITE, may_cut=True)


def _add_loudness(canvas: _Canvas, band: Band) -> None:
    """The loudest level in each narrow column."""
    level, (start, end) = band.shown.take.level, band.shown.line.heard
    row = band.rows.get("words")
    if not row or not level or not len(level.times):
        return
    left, right = band.xs_of(np.array([max(start, level.times[0]), min(end, level.times[-1])])).clip(0, canvas.width)
    xs = np.arange(round(left), right, max(round(2 * canvas.scale), 1), dtype=float)
    if len(xs) < 2:
        return
    rows = np.searchsorted(level.times, band.moments_at(xs)).clip(0, len(level.times) - 1)
    decibels = np.maximum.reduceat(level.values[: rows[-1] + 1], rows[:-1])
    heights = (1 + (decibels - max(decibels.max(), -50)) / LOUDNESS_RANGE).clip(0) * (row.top - row.bottom)
    canvas.box(left, right, row, BACKGROUND)
    for first, last, height in zip(xs.tolist(), xs[1:].tolist(), heights.tolist(), strict=False):
        canvas.box(first, last, Row(row.bottom, row.bottom + height), LOUDNESS)
