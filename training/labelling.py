"""Gives phones and times to clips that lack them, and checks a model on the clips held out."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from lipsync_addon.speech.alignment import Costs, align
from lipsync_addon.speech.features import measure, normalise
from lipsync_addon.speech.network import WINDOW
from lipsync_addon.speech.phones import BEST, ENGLISH_VOWELS, PAUSE, POSSIBLE
from training.clips import HOP, RATE, UNKNOWN, Clip
from training.models import Network

_MARGIN = 30  # frames at each end of a window that only give context
_GAP = 20  # frames of silence between clips
_STRICT = Costs(stray=6, skip=60)
_WORST_FIT = -1.8  # a clip that fits worse than this, per frame of speech, says something else
_WORST_PAUSE = -3
_SURE = 0.65
_ENGLISH_ODDS = 0.03  # of an English vowel in another language
_REPORTED_FRAMES = 12000  # of each source


@torch.no_grad()
def listen(model: Network, clips: Sequence[Clip]) -> list[np.ndarray]:
    """The phone probabilities of each clip."""
    samples = np.concatenate([np.pad(clip.samples, (0, _GAP * HOP)) for clip in clips])
    features = torch.from_numpy(normalise(measure(samples, RATE, -_MARGIN, len(samples) // HOP + WINDOW)[0]))
    parts = []
    for batch in features.unfold(0, WINDOW, WINDOW - 2 * _MARGIN).mT.split(2):
        with torch.autocast("cpu", torch.bfloat16):
            parts.append(model(batch)[:, _MARGIN:-_MARGIN].float().softmax(2).flatten(0, 1).numpy())
    ends = np.cumsum([len(clip.labels) + _GAP for clip in clips])
    return [part[:-_GAP] for part in np.split(np.concatenate(parts), ends)[:-1]]


def aligned(model: Network, clips: Sequence[Clip]) -> list[np.ndarray]:
    """The labels of clips that have words."""
    found = []
    for clip, heard in zip(clips, listen(model, clips), strict=True):
        alignment = align(heard, clip.words, _STRICT)
        phones, speech = alignment.phones, alignment.phones != PAUSE
        trusted = speech.any() and alignment.fit[speech].mean() > _WORST_FIT
        found.append(np.where(trusted & (speech | (alignment.fit > _WORST_PAUSE)), phones, UNKNOWN).astype(np.int8))
    return found


def guessed(model: Network, clips: Sequence[Clip]) -> list[np.ndarray]:
    """The labels of foreign clips that have no text, wherever the model is sure of the shape."""
    found = []
    for heard in listen(model, clips):
        vowels = heard[:, ENGLISH_VOWELS.start :]
        total = vowels.sum(axis=1, keepdims=True)
        heard[:, ENGLISH_VOWELS] *= _ENGLISH_ODDS
        vowels *= total / vowels.sum(axis=1, keepdims=True)
        found.append(np.where((heard @ BEST).max(axis=1) > _SURE, heard.argmax(axis=1), UNKNOWN).astype(np.int8))
    return found


def report(model: Network, sources: Mapping[str, Sequence[Clip]]) -> None:
    scores = []
    for name, source in sources.items():
        if clips := [clip for clip in source if clip.held_out and clip.labels.max() > PAUSE]:
            clips = clips[:: sum(len(clip.labels) for clip in clips) // _REPORTED_FRAMES + 1]
            labels = np.concatenate([clip.labels for clip in clips])
            shown = (np.concatenate(listen(model, clips)) @ BEST).argmax(axis=1)
            scores.append(f"{name} {POSSIBLE[labels, shown][labels > PAUSE].mean():.1%}")
    print("Held-out speech frames with a right shape:", ", ".join(scores), flush=True)
