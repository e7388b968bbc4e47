"""Finds laughs, screams and their kin, and breaths: by the network's odds, and where a transcript names them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from ..core.arrays import Floats32, Mask, runs
from ..core.numerics import smoothed
from ..core.timeline import Signal
from ..core.vocalisations import BREATH, KINDS, MANNERS
from .decoding import best_path
from .features import FRAME_RATE, brightness_of
from .guidance import LEEWAY, Followed
from .hearing import Heard
from .phones import NUMBER, PAUSE, make_pause
from .text import Script
from .text.vocalisations import CRY
from .words import Said

# A character's strip is that character's voice, and the network has heard few real laughs. So a doubt goes their way.
ODDS = 4
GAIN = 0.15  # a frame's share of what a change between pause, speech and such a sound costs
LONGEST_GAP, LONGEST_MURMUR, SHORTEST = 40, 60, 12  # frames
AMID = 0.45  # the share of such a sound around a syllable, and its odds within it, that make them one
WORDS = 0.2  # the share of consonants in speech
LEAST_NAMED = 0.02  # the probability of any voice, under which a named sound is only music or noise
# A machine's drone can be like a roar, and a footstep like a cough. By the decibels that a sound rises from its
# background, how sure of it the network must be.
SURE = ((5, 20), (0.9, 0.66))
SCREAM_HERTZ, HISS_DB = 280, 10  # the least pitch of a scream, and the most brightness of a roar
LOUD_DB, FAINTEST_DB = -25, -62  # from a sound's own peak; and from full scale
UNDER_SPEECH_DB = -32  # from the speech nearby, under which a sound is only a breath
BREATH_REACH, NEAR = 150, 300  # frames from a breath to its speech; and that count as nearby
_SPEECH, _VOICE = 1, 2
_CONSONANTS = slice(PAUSE + 1, NUMBER["hh"])
_OBSTRUENTS = [NUMBER[phone] for phone in ("p", "b")] + list(range(NUMBER["f"], NUMBER["n"]))
_BREATH = KINDS.index(BREATH)
_ANY = "any"
_CHOICES = {_ANY: tuple(MANNERS), CRY: ("scream", "sigh", "yawn", "grunt", "roar")}


def find(heard: Heard, pitch: Signal, script: Script, followed: Followed) -> list[Said]:
    """Each has its kind as its text. Their frames become settled pauses, so that no word is heard in them."""
    found = list(_named(heard, script, followed))
    free = ~followed.settled | (heard.probabilities[:, PAUSE] > 0.5)
    for first, end, *_ in (*found, *followed.words):
        free[first:end] = False
    found = sorted([*found, *_unnamed(heard, free)])
    found = [
        sound._replace(text=_likeliest(heard, pitch, slice(sound.first, sound.end), _CHOICES[sound.text]))
        if sound.text in _CHOICES
        else sound
        for sound in found
    ]
    for first, end, *_ in found:
        make_pause(heard.probabilities, slice(first, end))
        followed.settled[first:end] = True
    return found


def _likeliest(heard: Heard, pitch: Signal, span: slice, kinds: Sequence[str]) -> str:
    """The network leans to screams and roars, of which it has heard most. So their plain signs count too."""
    odds, level = dict(zip(KINDS, heard.vocalisations[span].sum(axis=0), strict=True)), heard.level[span].astype(float)
    loud = span.start + np.flatnonzero(level > level.max() - 15)
    hertz = pitch.values[np.minimum(np.searchsorted(pitch.times, loud / FRAME_RATE), len(pitch.times) - 1)]
    pulses = len(runs(smoothed(level, 0.08, FRAME_RATE) > smoothed(level, 0.5, FRAME_RATE) + 3))
    odds["scream"] *= np.interp(np.mean(hertz > SCREAM_HERTZ), (0.1, 0.7), (0.1, 2))
    if np.median(brightness_of(heard.wide[loud])) > HISS_DB:
        odds["roar"] *= 0.3
    if pulses >= max(3, 2 * len(level) / FRAME_RATE):
        odds |= {kind: 3 * odds[kind] for kind, manner in MANNERS.items() if manner.between_pulses}
    return max(kinds, key=lambda kind: odds[kind])


def _unnamed(heard: Heard, free: Mask) -> Iterator[Said]:
    probabilities, odds, level = heard.probabilities, heard.vocalisations, heard.level
    voice, speech = odds.sum(axis=1), 1 - probabilities[:, PAUSE]
    gains = np.column_stack([(1 - voice - speech).clip(0), speech, ODDS * voice * free])
    path = best_path(GAIN * gains / (gains.sum(axis=1, keepdims=True) + 1e-9))
    # A syllable that is half heard amid a laugh is a part of it, and so is a murmur that runs into a yawn.
    amid = smoothed((path == _VOICE).astype(float), 1, FRAME_RATE)
    for start, end in runs(path == _SPEECH, bridging=SHORTEST):
        is_amid = end - start < LONGEST_GAP and amid[start:end].mean() + voice[start:end].mean() > AMID
        is_murmur = end - start < LONGEST_MURMUR and probabilities[start:end, _OBSTRUENTS].sum(axis=1).max() < 0.5
        if is_amid or (
            is_murmur and end + LONGEST_GAP <= len(path) and (path[end : end + LONGEST_GAP] == _VOICE).all()
        ):
            path[start:end][free[start:end]] = _VOICE
    is_speech = path == _SPEECH
    for start, end in runs(~is_speech & free):
        for first, last in runs(path[start:end] == _VOICE, bridging=LONGEST_GAP):
            if last - first < SHORTEST:
                continue
            span = slice(start + first, start + last)
            sums, peak = odds[span].sum(axis=0), level[span].max()
            near = slice(max(span.start - NEAR, 0), span.stop + NEAR)
            loudest = np.percentile(level[near][is_speech[near]], 90) if is_speech[near].any() else -np.inf
            leads_in = is_speech[span.stop : span.stop + BREATH_REACH].any()
            rise = peak - np.percentile(level[max(span.start - FRAME_RATE, 0) : span.stop + FRAME_RATE], 10)
            is_sure = (voice[span] + speech[span]).mean() > np.interp(rise, *SURE)
            if leads_in and (sums[_BREATH] > sums.sum() / 3 or peak < loudest + UNDER_SPEECH_DB):
                yield Said(span.start, span.stop, BREATH)
            elif peak > max(loudest + UNDER_SPEECH_DB, FAINTEST_DB) and is_sure:
                yield Said(span.start, span.stop, _ANY)


def _named(heard: Heard, script: Script, followed: Followed) -> Iterator[Said]:
    """Each lies in the gap between the words that were found on each side of it."""
    frames, words = len(heard.level), followed.words
    gaps = zip((Said(0, 0, "", -1), *words), (*words, Said(frames, frames, "", len(script.written))), strict=True)
    named = np.array(sorted(script.vocalisations), np.intp)
    for before, after in gaps:
        numbers = named[slice(*np.searchsorted(named, (before.written + 1, after.written)))].tolist()
        reached = before.end
        for (start, end), group in groupby(numbers, lambda number: script.times[number]):
            due = (np.array((start - LEEWAY, end + LEEWAY)) * FRAME_RATE).clip(reached, after.first)
            gap = slice(*due.astype(int).tolist()) if due[1] > due[0] else slice(reached, after.first)
            for sound in _placed(heard, gap, [(script.vocalisations[number], number) for number in group]):
                reached = sound.end
                yield sound


def _placed(heard: Heard, gap: slice, named: Sequence[tuple[str, int]]) -> Iterator[Said]:
    if gap.stop - gap.start < SHORTEST:
        return
    odds, speech = heard.vocalisations[gap], 1 - heard.probabilities[gap, PAUSE]
    is_voice = _loud(heard, gap) | (odds.sum(axis=1) > 0.5)
    # Words that nobody wrote stay words. A laugh can be heard as syllables, but has hardly a consonant.
    consonants = heard.probabilities[gap, _CONSONANTS].sum(axis=1)
    for start, end in runs(speech > 0.5, bridging=SHORTEST):
        if end - start > 2 * SHORTEST and consonants[start:end].mean() > WORDS + odds[start:end].sum(axis=1).mean():
            is_voice[max(start - SHORTEST, 0) : end + SHORTEST] = False
    heard_at_all = odds.sum(axis=1) + speech
    parts = [
        (start, end)
        for start, end in runs(is_voice, bridging=LONGEST_GAP)
        if end - start >= SHORTEST and heard_at_all[start:end].mean() > LEAST_NAMED
    ]
    for part, (kind, number) in _shared_out(parts, named, heard.level[gap]):
        sums = odds[slice(*part)].sum(axis=0)
        if kind != CRY or speech[slice(*part)].mean() < 0.5 + ODDS * sums.sum() / (part[1] - part[0]):
            yield Said(gap.start + part[0], gap.start + part[1], kind, number)


def _loud(heard: Heard, gap: slice) -> Mask:
    """Near the gap's own peak, and above whatever goes on under the speech around it."""
    around = np.r_[max(gap.start - NEAR, 0) : gap.start, gap.stop : min(gap.stop + NEAR, len(heard.level))]
    least = max(heard.level[gap].max() + LOUD_DB, FAINTEST_DB - 15)
    if len(around) > LONGEST_GAP:
        background, loudest = np.percentile(heard.level[around], (8, 90))
        voiceless = around[heard.probabilities[around, PAUSE] - heard.vocalisations[around].sum(axis=1) > 0.9]
        if len(voiceless) > LONGEST_GAP:
            background = np.percentile(heard.level[voiceless], 70)
        least = max(least, background + 6, loudest + UNDER_SPEECH_DB - 10)
    return np.asarray(heard.level[gap] > least)


def _shared_out(
    parts: list[tuple[int, int]], named: Sequence[tuple[str, int]], level: Floats32
) -> Iterator[tuple[tuple[int, int], tuple[str, int]]]:
    """In order. The names change at the longest gaps, and where there are too few, at the quietest moment."""
    while 0 < len(parts) < len(named) and (lengths := np.diff(parts)).max() > 3 * SHORTEST:
        first, last = parts.pop(place := int(lengths.argmax()))
        cut = first + SHORTEST + int(level[first + SHORTEST : last - SHORTEST].argmin())
        parts[place:place] = (first, cut), (cut, last)
    gaps = np.array([after[0] - before[1] for before, after in pairwise(parts)])
    changes = np.sort(np.argsort(-gaps)[: len(named) - 1])
    return zip(parts, (named[number] for number in np.searchsorted(changes, range(len(parts)))), strict=True)
