"""Moves the directions of one reading of a line to another, word by word."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..timeline import Take
from .cues import Edits, cut_to, overlapping
from .directions import Directions
from .rereading import Rereading, reread


class CarriedDirections(NamedTuple):
    rereading: Rereading
    directions: Directions  # in the new take's time
    left: Floats  # moments of the earlier take whose edits found no word
    had_timing: bool  # it had edits that only put the timing of its analysis right


def carry_directions(directions: Directions, heard: Take, new: Take) -> CarriedDirections:
    """`heard` is the earlier take as it was analysed. The new one has its own timing, so mere moves stay behind."""
    said = directions._replace(
        cues=_changing(directions.cues, heard.cues or ()),
        words=_changing(directions.words, heard.words),
        phones=_changing(directions.phones, heard.phones),
        vocalisations=_changing(directions.vocalisations, heard.vocalisations),
    )
    # A word that was deleted has to be found too, to be deleted again.
    edited = directions.over(heard)
    old = replace(
        edited,
        cues=_restored(edited.cues or (), said.cues, heard.cues or ()),
        words=_restored(edited.words, said.words, heard.words),
    )
    rereading = reread(old, heard, new)
    turns = (turn for turn in said.turns if rereading.found[overlapping(rereading.words, *turn[:2])].any())
    moved = said.inside(rereading.passages)._replace(turns=tuple(turns)).retimed(rereading.moved_spans)
    middles, touched = np.mean([word[:2] for word in rereading.words], axis=1), [np.zeros(0)]
    for edits in (said.cues, said.words, said.amounts, said.vocalisations):
        edges = np.clip(edits.stretches, rereading.words[0].start, rereading.words[-1].end).reshape(-1, 2)
        touched += [edges.mean(axis=1), middles[np.searchsorted(edges.ravel(), middles) % 2 == 1]]
    moments = np.concatenate(touched)
    return CarriedDirections(
        rereading,
        moved if moved.turns else moved._replace(voices=()),
        moments[~rereading.has_place(moments)],
        said.cues != directions.cues,
    )


def _changing(edits: Edits, heard: Sequence[Any]) -> Edits:
    """Those that change what is said. An endless stretch stands in place of an analysis that is gone."""

    def labels(tier: Sequence[Any], stretch: tuple[float, float]) -> list[tuple[str, type]]:
        return [(item[2], type(item)) for item in cut_to(tier, *stretch)]

    return edits.inside(
        [each for each in edits.stretches if np.isinf(each).any() or labels(edits.items, each) != labels(heard, each)]
    )


def _restored(edited: Sequence[Any], edits: Edits, heard: Sequence[Any]) -> tuple[Any, ...]:
    replaced = (item for stretch in edits.stretches for item in cut_to(heard, *stretch))
    return tuple(sorted([*edited, *(item for item in replaced if not overlapping(edited, *item[:2]))]))
