"""Gives phones and times to clips that lack them, and checks a model on the clips held out."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from itertools import repeat

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lipsync_addon.speech.alignment import Costs, align
from lipsync_addon.speech.features import MEL_FILTERS
from lipsync_addon.speech.phones import BEST, ENGLISH_VOWELS, PAUSE, POSSIBLE
from lipsync_addon.speech.recognition import recognise

from .clips import HOP, UNKNOWN, Clip
from .features import WINDOW, normalise, power_spectra
from .scenes import FRAMES

_MARGIN = 128  # frames at each end of a window that only give context
_GAP = 20  # frames of silence between clips
_STRICT = Costs(stray=6, skip=60)
_WORST_FIT = -1.5  # a clip that fits worse than this, per frame of speech, says something else
_WORST_PAUSE = -3
_SURE = 0.65
_ENGLISH_ODDS = 0.03  # of an English vowel in another language


@torch.no_grad()
def listen(model: nn.Module, clips: Sequence[Clip]) -> list[np.ndarray]:
    """The phone probabilities of each clip."""
    samples = torch.from_numpy(np.concatenate([np.pad(clip.samples, (0, _GAP * HOP)) for clip in clips]))
    overhang = (WINDOW - HOP) // 2
    samples = functional.pad(samples, (_MARGIN * HOP + overhang, FRAMES * HOP + overhang))
    windows = samples.unfold(0, FRAMES * HOP + 2 * overhang, (FRAMES - 2 * _MARGIN) * HOP)
    parts = []
    for batch in windows.split(12):
        heard = normalise(power_spectra(batch.unfold(1, WINDOW, HOP) / 32768) @ torch.tensor(MEL_FILTERS))
        with torch.autocast("cpu", torch.bfloat16):
            parts.append(model(heard)[:, _MARGIN:-_MARGIN].float().softmax(2).flatten(0, 1).numpy())
    ends = np.cumsum([len(clip.labels) + _GAP for clip in clips])
    return [part[:-_GAP] for part in np.split(np.concatenate(parts), ends)[:-1]]


def _labels(probabilities: np.ndarray, words: list, costs: Costs) -> np.ndarray:
    phones, _, fit = align(probabilities, words, costs)
    phones[(phones == PAUSE) & (fit < _WORST_PAUSE)] = UNKNOWN
    speech = phones != PAUSE
    trusted = speech.any() and fit[speech].mean() > _WORST_FIT
    return np.where(trusted, phones, UNKNOWN).astype(np.int8)


def realign(model: nn.Module, sources: Mapping[str, Sequence[Clip]], pool: Executor) -> None:
    for name, source in sources.items():
        if clips := [clip for clip in source if clip.words]:
            words = [clip.words for clip in clips]
            found = pool.map(_labels, listen(model, clips), words, repeat(_STRICT), chunksize=20)
            for clip, labels in zip(clips, found, strict=True):
                clip.labels = labels
            print(f"{name}: {np.mean([clip.labels.max() > PAUSE for clip in clips]):.0%} aligned")


def guess(model: nn.Module, clips: Sequence[Clip], *, english: bool) -> None:
    """Labels clips that have no text, wherever the model, told their language, is fairly sure of the shape."""
    for clip, heard in zip(clips, listen(model, clips), strict=True):
        if english:
            recognise(heard, np.zeros(len(heard), np.bool_), lambda share: None)
        else:
            vowels = heard[:, ENGLISH_VOWELS.start :]
            total = vowels.sum(axis=1, keepdims=True)
            heard[:, ENGLISH_VOWELS] *= _ENGLISH_ODDS
            vowels *= total / vowels.sum(axis=1, keepdims=True)
        clip.labels = np.where((heard @ BEST).max(axis=1) > _SURE, heard.argmax(axis=1), UNKNOWN).astype(np.int8)


def report(model: nn.Module, sources: Mapping[str, Sequence[Clip]]) -> None:
    scores = []
    for name, source in sources.items():
        if clips := [clip for clip in source if clip.held_out and clip.labels.max() > PAUSE]:
            labels = np.concatenate([clip.labels for clip in clips])
            shown = (np.concatenate(listen(model, clips)) @ BEST).argmax(axis=1)
            scores.append(f"{name} {POSSIBLE[labels, shown][labels > PAUSE].mean():.1%}")
    print("Held-out speech frames with a right shape:", ", ".join(scores))
