"""A head on a larger Whisper labels the speech that comes without phone times."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from lipsync_addon.speech.alignment import Costs, align
from lipsync_addon.speech.features import measure, normalise
from lipsync_addon.speech.network import STRIDE
from lipsync_addon.speech.phones import ENGLISH_VOWELS, PAUSE, PHONES
from training.clips import CERTAIN, CLASSES, HOP, RATE, Clip, one_hot
from training.examples import PIECE, Examples, in_pieces
from training.models import Encoder, Head, from_bytes
from training.processes import side_by_side

_GAP = 20  # frames of silence after each clip
_KEPT, _MARGIN, _WINDOWS_A_BATCH = 4 * PIECE, 24, 4  # frames of a window, and at each end that only give context
_STRICT = Costs(stray=6, skip=60)
_WORST_FIT = -1.8  # a clip that fits worse than this, per frame of speech, says something else
_WORST_PAUSE = -3
_TEXT_SHARE = 0.6  # of the targets. The rest is what the teacher hears, since nobody speaks as a text is spelt
_ENGLISH_ODDS = 0.03  # of an English vowel in another language
_ENGLISH_SPEAKERS = ("speechocean", "common_voice-en")


def states_of(encoder: Encoder, clips: Sequence[Clip], path: Path) -> np.ndarray:
    """[step, channel] for the clips end to end."""
    if not path.exists():
        sounds = (np.pad(clip.samples, (0, _GAP * HOP)) for clip in clips)
        features = np.concatenate([normalise(measure(sound, RATE, 0, len(sound) // HOP)[0]) for sound in sounds])
        padded = np.pad(features, ((_MARGIN, _MARGIN + -len(features) % _KEPT), (0, 0)), "edge")
        batches = torch.from_numpy(padded).unfold(0, _KEPT + 2 * _MARGIN, _KEPT).mT.split(_WINDOWS_A_BATCH)
        heard = side_by_side(lambda number: encoder.in_bytes(batches[number]).numpy(), range(len(batches)))
        kept = [part[:, _MARGIN // STRIDE : -_MARGIN // STRIDE].reshape(-1, encoder.channels) for part in heard]
        np.save(path.with_name("unfinished.npy"), np.concatenate(kept))
        path.with_name("unfinished.npy").replace(path)
    return np.asarray(np.load(path, "r"))


@torch.no_grad()
def teach(head: Head, states: np.ndarray, clips: Sequence[Clip]) -> list[np.ndarray]:
    """Sets the labels and odds of each clip. Returns the frames in which its words were followed."""
    ends = np.cumsum([len(clip.labels) + _GAP for clip in clips])

    def label(number: int) -> tuple[np.ndarray, np.ndarray]:
        clip, start = clips[number], ends[number] - _GAP - len(clips[number].labels)
        logits = head(from_bytes(states[None, start // STRIDE : ends[number] // STRIDE]))[0, start % STRIDE :]
        return _odds(clip, logits[: len(clip.labels), : len(PHONES)].softmax(1).numpy())

    followed = []
    for clip, (odds, frames) in zip(clips, side_by_side(label, range(len(clips))), strict=True):
        clip.odds, clip.labels = odds, odds.argmax(axis=1).astype(np.int8)
        followed.append(frames)
    return followed


def _odds(clip: Clip, heard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    alignment = align(heard, clip.words, _STRICT)
    speech = alignment.phones > PAUSE
    is_trusted = speech.any() and alignment.fit[alignment.phones != PAUSE].mean() > _WORST_FIT
    followed = is_trusted & (speech | (alignment.phones == PAUSE) & (alignment.fit > _WORST_PAUSE))
    if not clip.speaker.startswith(_ENGLISH_SPEAKERS):
        vowels = heard[:, ENGLISH_VOWELS.start :]
        total = vowels.sum(axis=1, keepdims=True)
        heard[:, ENGLISH_VOWELS] *= _ENGLISH_ODDS
        vowels *= total / (vowels.sum(axis=1, keepdims=True) + 1e-12)
    odds = CERTAIN * np.pad(heard, ((0, 0), (0, len(CLASSES) - len(PHONES))))
    odds += _TEXT_SHARE * followed[:, None] * (one_hot(alignment.phones) - odds)
    return odds.round().astype(np.uint8), followed


def as_examples(states: np.ndarray, clips: Sequence[Clip], followed: Sequence[np.ndarray]) -> list[Examples]:
    """What the teacher can learn from its own labels: only the frames in which a text bears them out."""
    parts = [
        np.pad(one_hot(clip.labels) * (frames & (not clip.held_out))[:, None], ((0, _GAP), (0, 0)))
        for clip, frames in zip(clips, followed, strict=True)
    ]
    targets = np.concatenate(parts)
    whole = in_pieces(states, np.pad(targets, ((0, STRIDE * len(states) - len(targets)), (0, 0))))
    known = np.flatnonzero(whole.targets.any(axis=2).mean(axis=1) > 0.3)
    return [Examples(whole.states[piece : piece + 1], whole.targets[piece : piece + 1]) for piece in known]
