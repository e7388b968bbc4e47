"""A doubtful gap in made-up probabilities, under a loud band and in the clear."""

import numpy as np
import pytest

from lipsync_addon.speech.features import measure
from lipsync_addon.speech.masking import doubt_pauses, is_steady, rule_out_instruments, sing_through
from lipsync_addon.speech.phones import NUMBER, PAUSE, PHONES


@pytest.mark.parametrize(("band_db", "is_sung"), [(-25, True), (-60, False)])
def test_a_doubtful_gap_is_sung_through_only_under_a_band(band_db, is_sung):
    voice = np.repeat([0.3, 0.99, 0.3, 0.99, 0.01], [300, 100, 30, 100, 100])
    probabilities = np.zeros((len(voice), len(PHONES)), np.float32)
    probabilities[:, NUMBER["a"]], probabilities[:, PAUSE] = voice, 1 - voice
    doubt_pauses(probabilities, np.where(voice > 0.9, -20, band_db))
    resting = probabilities[:, PAUSE] > 0.5
    assert set(resting[400:430]) == {not is_sung}
    assert resting[:240].all(), "far from any sure voice"
    assert resting[530:].all(), "plainly no voice"
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(("is_steady", "least", "most"), [(True, 0.1, 0.5), (False, 0.9, 1.1)])
def test_only_under_a_band_do_the_sides_count_for_less(is_steady, least, most):
    sides = np.random.default_rng(0).normal(0, 0.1, (48000, 2))
    sides *= 1 if is_steady else (np.arange(48000) // 8000 % 2)[:, None]
    wide, middle = (measure(samples, 16000, 0, 300)[0].sum() for samples in (sides, sides[:, 0]))
    assert least < wide / middle < most


@pytest.mark.parametrize(
    ("note", "gap", "dip", "is_sung_through"),
    [(40, 30, 0, True), (40, 100, 0, False), (40, 30, 40, False), (8, 30, 0, False)],
)
def test_a_singer_stays_open_for_a_short_gap_under_a_band(note, gap, dip, is_sung_through):
    phones = np.repeat([NUMBER["o"], PAUSE, NUMBER["t"], NUMBER["a"]], [note, gap, 5, note])
    probabilities = np.eye(len(PHONES), dtype=np.float32)[phones]
    sing_through(probabilities, np.where(phones == PAUSE, -20 - dip, -20).astype(np.float32))
    assert set(probabilities[phones == PAUSE].argmax(axis=1)) == {NUMBER["o"] if is_sung_through else PAUSE}


def test_a_hum_is_steady_up_to_the_first_word_and_no_further():
    level = np.r_[np.full(200, -40.0), np.tile([-10.0, -30], 5).repeat(10)].astype(np.float32)
    assert is_steady(level).tolist() == [True] * 200 + [False] * 100


@pytest.mark.parametrize(
    ("frames", "consonant", "is_settled", "is_sung"),
    [(2000, "w", False, False), (2000, "s", False, True), (2000, "w", True, True), (300, "w", False, True)],
)
def test_vowels_alone_in_long_music_are_an_instrument(frames, consonant, is_settled, is_sung):
    phones = np.where(np.arange(frames) % 100 < 10, NUMBER[consonant], NUMBER["a"])
    probabilities = np.eye(len(PHONES), dtype=np.float32)[phones]
    rule_out_instruments(probabilities, np.full(frames, -20, np.float32), np.full(frames, is_settled))
    assert probabilities[:, PAUSE].mean() == (not is_sung)
