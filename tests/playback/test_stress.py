"""Weak words and syllables, breaths, and the range of the styles."""

import numpy as np
import pytest
from plain_shots import Ann
from spoken import babble

from lipsync_addon import api
from lipsync_addon.api import Cue, Take, Vocalisation, Word
from lipsync_addon.core.mouth.movements import lips_of
from lipsync_addon.core.visemes import SHAPES


def openings(text, syllables, vowel=0.11):
    """The widest gap of each syllable, all of which sound alike."""
    starts = 0.5 + (0.09 + vowel) * np.arange(sum(syllables) + 1)
    cues = [each for at in starts[:-1] for each in (Cue(at, at + 0.09, "DD"), Cue(at + 0.09, at + 0.09 + vowel, "aa"))]
    edges = starts[np.cumsum([0, *syllables])]
    frames = api.play(Take(tuple(cues), words=tuple(map(Word, edges, edges[1:], text.split()))), fps=100)
    gap = lips_of(frames.mouth.movements)[0]
    return np.array([gap[round(at * 100) - frames.first :][:20].max() for at in starts[:-1]])


def test_a_small_word_and_an_unstressed_syllable_open_less():
    _, much, the, *banana, _ = openings("not much The banana, no", (1, 1, 1, 3, 1))
    assert the / much < 0.75
    assert max(banana[0], banana[2]) < 0.85 * banana[1]


@pytest.mark.parametrize(("text", "vowel"), [("je ne a pas vu", 0.11), ("not much the one no", 0.4)])
def test_another_language_and_a_held_word_keep_their_size(text, vowel):
    _, before, small, _, _ = openings(text, (1,) * 5, vowel)
    assert small / before > 0.88


def test_the_lips_part_for_a_breath_before_a_phrase_but_not_after_it():
    breaths = Vocalisation(0.9, 1.4, "breath"), Vocalisation(2.5, 3, "breath")
    frames = api.play(Take((Cue(1.5, 1.6, "PP"), Cue(1.6, 2, "aa")), vocalisations=breaths))
    gap = dict(enumerate(lips_of(frames.mouth.movements)[0], frames.first))
    assert 2 < gap[29] < 5
    assert (gap[frames.first], gap[36], frames.last < 60) == (0, 0, True)


@pytest.mark.parametrize("style", api.STYLES)
def test_no_style_asks_for_more_than_one_whole_shape(style):
    take = Take(**babble(10))
    frames = api.play(take.retimed(lambda times: times * 3), api.STYLES[style])
    ann = Ann()
    ann.lacking = set(SHAPES[:9])
    assert 0.5 < sum(values for _, values in ann.rig(()).channels(frames).values()).max() < 1.001


@pytest.mark.parametrize("style", ["realistic", "song"])
def test_each_sung_syllable_is_seen_though_its_consonant_leaves_the_jaw_alone(style):
    cues = [cue for at in np.arange(12) * 0.5 for cue in (Cue(at, at + 0.05, "kk"), Cue(at + 0.05, at + 0.5, "aa"))]
    frames = api.play(Take(tuple(cues)), api.STYLES[style], fps=30)
    gaps = lips_of(frames.mouth.movements)[0][20 - frames.first :][:150].reshape(-1, 15)
    assert (gaps.min(axis=1) < 0.4 * gaps.max(axis=1)).all()
    assert (np.median(gaps, axis=1) > 0.85 * gaps.max(axis=1)).all()
