"""Fits words that the artist has typed to one stretch of a sound. Unlike a transcript, they are never doubted."""

import math
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats32
from ..core.edits.words import Span
from ..core.messages import LipSyncError
from ..core.timeline import Take
from .alignment import Costs, align
from .decoding import choose_visemes, make_cues, make_phones, run_edges
from .features import FRAME_RATE, Samples
from .hearing import hear
from .phones import PAUSE, PHONES
from .text import Script, read
from .text.vocalisations import CRY
from .words import Said, make_amounts, make_words

CONTEXT = 0.7  # seconds to hear on each side
FORCED = Costs(stray=100.0, skip=1e5)
FRAMES_A_PHONE = 4  # a short stretch is slowed down until there is this much room
MOST_PHONES = 400
_DOUBT = 0.02  # what is left of the network's own opinion


def named_kind(text: str) -> str:
    """The vocalisation, if the text is nothing but one, such as `[laughs]`."""
    script = read(text)
    kind = script.vocalisations.get(0, "") if len(script.written) == 1 else ""
    return kind if kind != CRY else "scream"


def read_typed(text: str, language: str, transcript: str) -> Script:
    """One word says little about its language, so the start of the line's transcript decides."""
    usual = read(transcript[:2000]).language if language == "auto" else language
    script = read(text, usual or "auto")
    if script.unread and language == "auto":
        script = read(text)
    if script.vocalisations:
        raise LipSyncError("Retype the words by themselves, and mark the sound with Mark Sound")
    if script.unread or not script.words:
        raise LipSyncError("Cannot read '{text}': spell it as it sounds", text=text[:40])
    if _phones_in(script) > MOST_PHONES:
        raise LipSyncError("That is too much to retype at once: correct the transcript instead")
    return script


def fit(samples: Samples, rate: float, offset: float, span: Span, script: Script) -> Take:
    """The cues, phones, words and amounts of the script within the span. The samples begin at the time `offset`."""
    heard = _heard_between(samples, rate, span.start - offset, span.end - offset)
    heard = np.repeat(heard, math.ceil(FRAMES_A_PHONE * (_phones_in(script) + 2) / len(heard)), axis=0)
    if len(script.written) == 1:  # it fills its place
        heard[:, PAUSE] = 0
    alignment = align(heard, script.words, FORCED)
    sure = _DOUBT * heard + (1 - _DOUBT) * np.eye(len(PHONES), dtype=np.float32)[alignment.phones.clip(0)]
    visemes = choose_visemes(sure)
    written = np.where(alignment.words < 0, -1, np.array(script.owners)[alignment.words])
    spans = ((int(first), int(last), int(written[first])) for first, last in pairwise(run_edges(written)))
    said = [Said(first, last, script.written[number], number) for first, last, number in spans if number >= 0]
    take = Take(
        tuple(cue._replace(confidence=1.0) for cue in make_cues(visemes, sure)),
        words=make_words(visemes, said, ()),
        phones=make_phones(visemes, sure),
        amounts=make_amounts(said, script),
    )
    return take.retimed(lambda times: np.interp(times, (0, len(heard) / FRAME_RATE), span))


def _phones_in(script: Script) -> int:
    return sum(max(map(len, word)) for word in script.words)


def _heard_between(samples: Samples, rate: float, start: float, end: float) -> Floats32:
    first = max(round(start * FRAME_RATE), 0)
    frames = slice(first, max(round(end * FRAME_RATE), first + 1))
    heard = hear(samples, rate, lambda _: None).probabilities[frames] if len(samples) else None
    if heard is None or not len(heard):
        raise LipSyncError("There is no sound under these words")
    return heard
