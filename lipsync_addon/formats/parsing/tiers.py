"""Which tiers of an annotation hold phones, among those of words, syllables, tones and markers."""

import re
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from ...core.visemes import VOWELS
from . import phones
from .document import by_name
from .segments import Segment, known_share

ALPHABETS = (phones.ipa, phones.arpabet, phones.japanese, phones.visemes, phones.sampa)

_USUAL_NAME = re.compile(r"(?i)(?:(.*?)[\s_.:-]+)?(?:phones?|phonemes?|phon|segments?|visemes?|mau|音素)")
_WORD_NAME = re.compile(r"(?i)(?:(.*?)[\s_.:-]+)??(?:words?|ort(?:-mau)?|単語)")
_HINT = re.compile(r"(?i)phon|phn|fon[eo]|sampa|\bipa\b|\bseg")
# WebMAUS calls its words ORT-MAU and their dictionary forms KAN-MAU.
_BAS_WORDS = re.compile(r"(?i)(ort|kan|kas|mas|trn|tro)-mau")
_WORDS = re.compile(r"(?i)word|(?<![a-z])ort|syll|utterance|sentence")
_FEWEST_KINDS = 3


class Tier(NamedTuple):
    name: str
    segments: list[Segment]

    def sounds(self) -> list[Segment]:
        return [segment for segment in self.segments if not phones.is_pause(segment.label)]

    def labels(self) -> set[str]:
        return {segment.label for segment in self.sounds()}

    def known_share(self) -> float:
        return known_share((segment.label for segment in self.segments), ALPHABETS)


def phone_tiers(tiers: Sequence[Tier]) -> dict[str, list[Segment]]:
    """The phones of each speaker: the tiers with a usual name, or else those whose labels read as speech."""
    spoken = [tier for tier in tiers if tier.sounds() and not _BAS_WORDS.fullmatch(tier.name)]
    named = [
        Tier(match[1] or tier.name, tier.segments)
        for tier in spoken
        if (match := _USUAL_NAME.fullmatch(tier.name[:200]))
    ]
    if any(tier.known_share() >= 0.5 for tier in named):
        found = named
    else:
        speech = [tier for tier in spoken if not _WORDS.search(tier.name) and _is_speech(tier)]
        found = [tier for tier in speech if _HINT.search(tier.name)] or _without_markers(speech) or named
    return by_name(found)


def word_tier(tiers: Sequence[Tier], speaker: str, only_speaker: bool) -> list[Segment]:
    """The words that go with a speaker's phones."""
    for tier in tiers:
        match = _WORD_NAME.fullmatch(tier.name[:200])
        if match and (match[1] == speaker or (only_speaker and not match[1])):
            return tier.segments
    return []


def _is_speech(tier: Tier) -> bool:
    labels = tier.labels()
    alphabet = phones.ranked(ALPHABETS, labels)[0]
    has_vowel = any(shape in VOWELS for meaning in filter(None, map(alphabet, labels)) for shape in meaning.shapes)
    return has_vowel and tier.known_share() > 0.8


def _without_markers(tiers: Sequence[Tier]) -> list[Tier]:
    """One or two letters that only ever lie over the richest tier's phones mark them, and are no second speaker."""
    if not tiers:
        return []
    richest = max(tiers, key=lambda tier: len(tier.labels()))
    edges = sorted(time for segment in richest.sounds() for time in (segment.start, segment.end))
    return [
        tier
        for tier in tiers
        if len(tier.labels()) >= min(_FEWEST_KINDS, len(richest.labels()))
        or not all(bisect(edges, (segment.start + segment.end) / 2) % 2 for segment in tier.sounds())
    ]
