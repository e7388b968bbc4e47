"""Joins words into phrases, and cuts phrases into scraps. The labels follow along."""

from itertools import pairwise

import numpy as np

from lipsync_addon.speech.decoding import run_edges
from lipsync_addon.speech.phones import ENGLISH_VOWELS, PAUSE
from training.clips import HOP, Clip


def join(words: list[Clip]) -> Clip:
    """Single words run together, without the silence around each."""
    spans = [(word, spoken[0], spoken[-1] - 2) for word in words if len(spoken := np.flatnonzero(word.labels > PAUSE))]
    spans.append((words[-1], len(words[-1].labels) - 3, None))
    samples = np.concatenate([word.samples.reshape(-1, HOP)[a:b].ravel() for word, a, b in spans])
    labels = np.concatenate([word.labels[a:b] for word, a, b in spans])
    return Clip(words[0].speaker, np.pad(samples, (0, 20 * HOP)), "", (), np.pad(labels, (0, 20)))


def scatter(clip: Clip, rng: np.random.Generator) -> Clip:
    """A syllable or two at a time, out of order. With no word to go by, only the sound tells p from t."""
    starts = run_edges(clip.labels)[1:-1]
    onsets = starts[(clip.labels[starts] < ENGLISH_VOWELS.start) & (clip.labels[starts] > PAUSE)]
    cuts = [0, *onsets[(clip.labels[onsets - 1] >= ENGLISH_VOWELS.start) & (rng.random(len(onsets)) < 0.6)], None]
    spans = list(pairwise(cuts))
    samples, labels = [], []
    for number in rng.permutation(len(spans)):
        frames, gap = slice(*spans[number]), int(rng.integers(8, 30))
        sound = clip.samples.reshape(-1, HOP)[frames].ravel()
        rise, fall = (np.minimum(np.arange(len(sound)) / HOP / length, 1) for length in rng.uniform(1, [3, 6]))
        samples.append(np.pad(sound * rise * fall[::-1], (0, gap * HOP)))
        labels.append(np.pad(clip.labels[frames], (0, gap)))
    return Clip(clip.speaker, np.concatenate(samples).astype(np.int16), "", (), np.concatenate(labels))


def after_speech(sound: Clip, speech: Clip, rng: np.random.Generator) -> Clip:
    """A laugh or its kin, half the time after the start of a line, with a gap before it and after it."""
    breaks = np.flatnonzero(speech.labels[:400] == PAUSE)
    spoken = int(breaks[-1]) if len(breaks) and rng.random() < 0.5 else 0
    gaps, gains = rng.exponential(45, 2).astype(int), 10 ** (-rng.exponential(6, 2) / 20)
    quiet = [Clip("", np.zeros((gap + 1) * HOP, np.int16)).label([]) for gap in gaps]
    samples = [speech.samples[: spoken * HOP] * gains[0], quiet[0].samples, sound.samples * gains[1], quiet[1].samples]
    labels = np.concatenate([speech.labels[:spoken], quiet[0].labels, sound.labels, quiet[1].labels])
    odds = np.concatenate([speech.targets[:spoken], quiet[0].targets, sound.targets, quiet[1].targets])
    return Clip("", np.concatenate(samples).astype(np.int16), "", (), labels, odds)
