"""All that the artist has said about a recording. It is kept apart from what was heard, and fits over any analysis."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..face import GESTURES
from ..layers import Retiming, TierLayer
from ..timeline import Amount, Cue, Gesture, Phone, Take, Turn, Vocalisation, Word
from ..voices import voices_of
from ..words import Guess
from .cues import Edits


class Directions(NamedTuple):
    cues: Edits = Edits()
    words: Edits = Edits()
    phones: Edits = Edits()
    amounts: Edits = Edits()
    # Once there are voices, these turns take the place of a transcript's. A voice may be left without a turn.
    voices: tuple[str, ...] = ()
    turns: tuple[Turn, ...] = ()
    vocalisations: Edits = Edits()
    blinks: Edits = Edits()
    glances: Edits = Edits()
    nods: Edits = Edits()

    @property
    def has_edits(self) -> bool:
        return any(getattr(self, name).stretches for name in _TIERS)

    def over(self, take: Take) -> Take:
        if not any((self.has_edits, self.voices)):
            return take
        gestures: dict[str, Any] = {
            kind: Edits(tuple(each[:2] for each in edits.items), edits.items).laid_over(
                [Gesture(start, end, kind, 0) for start, end in edits.stretches]
            )
            for kind in GESTURES
            if (edits := getattr(self, kind)).stretches
        }
        return replace(
            self.cues.over(take),
            words=self.words.laid_over(self.words.uncovered(take.words)),
            phones=self.phones.laid_over(take.phones),
            amounts=self.amounts.laid_over(take.amounts),
            # Nor is a laugh heard where the artist has put words.
            vocalisations=self.vocalisations.laid_over(
                self.vocalisations.uncovered(self.words.uncovered(take.vocalisations))
            ),
            turns=self.turns or take.turns,
            **gestures,
        )

    def after(self, shown: Take, edited: Take) -> "Directions":
        """These directions, and the edit that turned `shown` into `edited`."""
        tiers = ((name, getattr(shown, name), getattr(edited, name)) for name in _TIERS)
        changed: dict[str, Any] = {
            name: getattr(self, name).after(old or (), new or ()) for name, old, new in tiers if old is not new
        }
        if edited.turns != shown.turns:
            changed |= {"voices": self.voices_of(shown), "turns": edited.turns}
        return self._replace(**changed)

    def upon(self, other: "Directions") -> "Directions":
        """Both sets of directions. Where they disagree, these count."""
        edits: dict[str, Any] = {name: getattr(self, name).upon(getattr(other, name)) for name in _TIERS}
        return (self if self.voices else other)._replace(**edits)

    def retimed(self, when: Retiming) -> "Directions":
        edits: dict[str, Any] = {name: getattr(self, name).retimed(when) for name in _TIERS}
        return self._replace(turns=TierLayer(Turn).retimed(self.turns, when), **edits)

    def shifted(self, seconds: float) -> "Directions":
        return self.retimed(lambda times: (times + seconds).round(6)) if seconds else self

    def inside(self, spans: Sequence[tuple[float, float]]) -> "Directions":
        """With the edits cut to these spans."""
        edits: dict[str, Any] = {name: getattr(self, name).inside(spans) for name in _TIERS}
        return self._replace(**edits)

    def voices_of(self, take: Take) -> tuple[str, ...]:
        return self.voices or voices_of(take)

    def within(self, start: float, end: float) -> "Directions":
        """Those that touch this stretch."""
        turns = tuple(turn for turn in self.turns if turn.end > start and turn.start < end)
        edits: dict[str, Any] = {name: getattr(self, name).within(start, end) for name in _TIERS}
        return self._replace(turns=turns, **edits)

    def packed(self) -> tuple[str, str]:
        """The edits of cues, and the rest. Each is empty if there are none. The form is stored data."""
        rest = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        cues = json.dumps(rest.pop("cues")) if "cues" in rest else ""
        if guessed := [index for index, word in enumerate(self.words.items) if isinstance(word, Guess)]:
            rest["guessed"] = guessed
        return cues, json.dumps(rest) if rest else ""

    @classmethod
    def unpacked(cls, cues: str, rest: str) -> "Directions":
        stored = json.loads(rest or "{}") | ({"cues": json.loads(cues)} if cues else {})
        guessed, edits = set(stored.get("guessed", ())), dict[str, Any]()
        for name, kind in _TIERS.items():
            stretches, rows = stored.get(name, ((), ()))
            items = ((Guess if kind is Word and index in guessed else kind)(*row) for index, row in enumerate(rows))
            edits[name] = Edits(tuple((start, end) for start, end in stretches), tuple(items))
        turns = tuple(Turn(*turn) for turn in stored.get("turns", ()))
        return cls(voices=tuple(stored.get("voices", ())), turns=turns, **edits)


_TIERS: dict[str, Any] = {"cues": Cue, "words": Word, "phones": Phone, "amounts": Amount, "vocalisations": Vocalisation}
_TIERS |= dict.fromkeys(GESTURES, Gesture)
