"""The command that fits `natural`, on lips that a known mouth made."""

import numpy as np
import pytest

from lipsync_addon.core.timeline import Cue, Take, tidy
from lipsync_addon.core.visemes import CONSONANTS, VOWELS
from lipsync_addon.playback.natural.phonetics import fitted
from training.lips.clips import Clip, end_to_end
from training.lips.fitting import USUAL, Trial, fit


def test_the_add_on_has_a_number_for_each_that_is_fitted():
    assert fitted().keys() == USUAL.keys()


def test_the_fit_finds_how_a_speaker_differs_from_what_is_expected():
    random, truth, clips = np.random.default_rng(0), USUAL | {"jaw kk": 0.55, "spread DD": 0.7}, []
    for _ in range(4):
        shapes = [str(random.choice(names)) for _ in range(30) for names in (CONSONANTS, VOWELS)]
        edges = 0.5 + np.cumsum(random.uniform(0.06, 0.2, len(shapes) + 1))
        take, times = Take(tidy(map(Cue, edges[:-1], edges[1:], shapes))), np.arange(edges[0], edges[-1], 0.04)
        trial = Trial(Clip(take, times, random.random((2, len(times)))))
        clips.append(Clip(take, times, trial.seen(trial.lips(truth), 0.02)))
    numbers, held_out = fit(end_to_end(clips[1:])), Trial(clips[0])
    assert numbers["jaw kk"] > 1.15 * USUAL["jaw kk"]
    assert numbers["spread DD"] > 1.3 * USUAL["spread DD"]
    assert numbers["round ou"] == pytest.approx(USUAL["round ou"], rel=0.1)
    assert held_out.correlations(numbers).sum() > held_out.correlations(USUAL).sum()
