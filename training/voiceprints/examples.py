"""Conversations as the add-on describes them, with the voice of every piece known."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lipsync_addon.core.arrays import Floats, Floats32, Indices, Mask, runs
from lipsync_addon.speech.pitch import track
from lipsync_addon.speech.turns.timbre import Timbre, describe
from training.voiceprints.conversations import FRAME_RATE, assemble, in_a_room, of_one_colour
from training.voiceprints.speakers import RATE

VOICES = 3  # in each conversation
# One pass over all speakers each: the speed, which makes new voices of them; in a room; of one colour.
PASSES = ((1.0, False, False), (1.0, True, True), (0.9, True, False), (1.1, True, False), (0.94, False, True))
_PIECE = 120  # frames, about


class Example(NamedTuple):
    timbre: Timbre
    voices: Indices  # [piece]


def examples(speakers: Sequence[tuple[str, Floats32]], random: Generator) -> Iterator[Example]:
    """From the name of each speaker's corpus, and their sound. Only speakers of one corpus meet."""
    for speed, has_room, has_one_colour in PASSES:
        order = sorted(random.permutation(len(speakers)), key=lambda speaker: speakers[speaker][0])
        for first in range(0, len(order) - VOICES + 1, VOICES):
            voices = [speakers[speaker][1] for speaker in order[first : first + VOICES]]
            talk = assemble(of_one_colour(voices) if has_one_colour else voices, random)
            samples = in_a_room(talk.samples, random) if has_room else talk.samples
            pieces = _pieces(
                np.asarray(talk.speaking.any(axis=0)), [round(turn.start * FRAME_RATE) for turn in talk.turns]
            )
            timbre = describe(samples, RATE * speed, track(samples, RATE * speed), pieces / FRAME_RATE / speed)
            yield Example(timbre, talk.speaking[:, pieces[:, 0].astype(np.intp)].argmax(axis=0))


def _pieces(speech: Mask, turn_starts: list[int]) -> Floats:
    """[piece, 2] in frames, standing in for the cues, which would take ten times as long to find."""
    pieces: list[tuple[int, int]] = []
    for turn_start, turn_end in pairwise([*turn_starts, len(speech)]):
        for start, end in runs(speech[turn_start:turn_end], bridging=12):
            frames = turn_start + start + np.flatnonzero(speech[turn_start + start : turn_start + end])
            starts = [part[0] for part in np.array_split(frames, max(round((end - start) / _PIECE), 1))]
            pieces += pairwise([*starts, turn_start + end])
    return np.array(pieces, np.float64)
