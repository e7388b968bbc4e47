"""Sounds that the network hears partly as speech."""

import numpy as np
import pytest

from lipsync_addon.core.timeline import Signal
from lipsync_addon.core.vocalisations import KINDS
from lipsync_addon.speech.guidance import Followed
from lipsync_addon.speech.hearing import Heard
from lipsync_addon.speech.phones import NUMBER, PAUSE, PHONES
from lipsync_addon.speech.text import read
from lipsync_addon.speech.vocalisations import find


def found(*parts):
    """Each part is its frames, a phone, and the probabilities of that phone and of a yawn."""
    rows = [
        (phone, *odds) for frames, phone, *odds in ((50, "a", 0, 0), *parts, (50, "a", 0, 0)) for _ in range(frames)
    ]
    phones, sounds = np.zeros((len(rows), len(PHONES)), "f"), np.zeros((len(rows), len(KINDS)), "f")
    for frame, (phone, spoken, yawned) in enumerate(rows):
        phones[frame, [NUMBER[phone], PAUSE]], sounds[frame, KINDS.index("yawn")] = (spoken, 1 - spoken), yawned
    level = np.array([-15 if spoken + yawned else -70 for _, spoken, yawned in rows], "f")
    heard, pitch = Heard(phones, sounds, level, np.ones((len(rows), 4), "f")), Signal(np.zeros(1), np.zeros(1))
    return [sound[:3] for sound in find(heard, pitch, read(""), Followed(np.zeros(len(rows), bool), [], []))]


def test_a_yawn_that_is_half_a_vowel_is_a_yawn():
    assert found((150, "a", 0.45, 0.5)) == [(50, 200, "yawn")]


@pytest.mark.parametrize(("phone", "start"), [("m", 50), ("s", 95)])
def test_a_murmur_that_runs_into_a_yawn_is_part_of_it_but_a_word_is_not(phone, start):
    assert found((30, phone, 1, 0), (15, "i", 1, 0), (130, "a", 0, 1)) == [(start, 225, "yawn")]
