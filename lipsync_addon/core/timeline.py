"""Speech over time: the take that holds what a source says, and its weights on a frame grid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .layers import (
    SAME_TIME,
    Amount,
    ContourLayer,
    Cue,
    Curves,
    CurvesLayer,
    Gesture,
    Mood,
    Phone,
    Retiming,
    Signal,
    SignalLayer,
    TierLayer,
    Turn,
    Vocalisation,
    Word,
    tidy,
)
from .messages import Message
from .mouth.movements import MouthMotion
from .packing import pack, unpack
from .visemes import SILENT_DB, VOLUME
from .words import WordsLayer

__all__ = [
    "SAME_TIME",
    "Amount",
    "Cue",
    "Curves",
    "Frames",
    "Gesture",
    "Mood",
    "Phone",
    "Signal",
    "Take",
    "Turn",
    "Vocalisation",
    "Word",
    "join",
    "tidy",
]

Interpolation = Literal["CONSTANT", "LINEAR", "BEZIER"]

MAX_HOURS = 4
MAX_SECONDS = MAX_HOURS * 3600.0


def _layer(kind: TierLayer | CurvesLayer | SignalLayer, default: Any = None) -> Any:
    return field(default=default, metadata={"kind": kind})


@dataclass(frozen=True, eq=False)
class Take:
    """What one source says, in layers. A cue file has only cues, a curve file only curves, and a sound both.

    A new layer is one more field. Its name is stored data.
    """

    cues: tuple[Cue, ...] | None = _layer(TierLayer(Cue, tidy))
    curves: Curves | None = _layer(CurvesLayer())  # noqa: RUF009  it returns a field
    notes: tuple[Message, ...] = ()
    words: tuple[Word, ...] = _layer(WordsLayer(Word), ())
    phones: tuple[Phone, ...] = _layer(TierLayer(Phone), ())
    turns: tuple[Turn, ...] = _layer(TierLayer(Turn), ())
    level: Signal | None = _layer(SignalLayer("dB", SILENT_DB, 10))  # noqa: RUF009
    pitch: Signal | None = _layer(SignalLayer("Hz", 0.0, 10, fades=False))  # noqa: RUF009
    effort: Signal | None = _layer(ContourLayer("from -1, a whisper, to 1, a shout", 0.0, 100))  # noqa: RUF009
    amounts: tuple[Amount, ...] = _layer(TierLayer(Amount), ())
    strength: Signal | None = _layer(ContourLayer("times the usual size", 1.0, 1000))  # noqa: RUF009
    moods: tuple[Mood, ...] | None = _layer(TierLayer(Mood))  # the words that a transcript's tags reach
    questions: tuple[Word, ...] | None = _layer(TierLayer(Word))  # the last word of each
    angles: Curves | None = _layer(CurvesLayer())  # noqa: RUF009  a capture's head and eyes, in radians
    vocalisations: tuple[Vocalisation, ...] = _layer(TierLayer(Vocalisation), ())
    brightness: Signal | None = _layer(SignalLayer("dB by which 650 to 3,400 Hz exceed what is below", 0.0, 10))  # noqa: RUF009
    # Those that the artist has directed. The face leaves the others to chance.
    blinks: tuple[Gesture, ...] | None = _layer(TierLayer(Gesture))
    glances: tuple[Gesture, ...] | None = _layer(TierLayer(Gesture))
    nods: tuple[Gesture, ...] | None = _layer(TierLayer(Gesture))

    def __post_init__(self) -> None:
        if self.level is None and self.curves and VOLUME in self.curves.channels:
            object.__setattr__(self, "level", Signal(self.curves.times, self.curves.channels[VOLUME]))

    def retimed(self, when: Retiming) -> "Take":
        return replace(self, **{name: kind.retimed(layer, when) for name, kind, layer in self._layers()})

    def shifted(self, seconds: float) -> "Take":
        return self.retimed(lambda times: times + seconds)

    def cropped(self, start: float, end: float) -> "Take":
        """The part from `start` to `end`, in the same time."""
        return replace(self, **{name: kind.cropped(layer, start, end) for name, kind, layer in self._layers()})

    def packed(self) -> str:
        """The layers as compact text. The notes are left out."""
        return pack(
            {
                f"{name}.{part}": values
                for name, kind, layer in self._layers()
                for part, values in kind.packed(layer).items()
            }
        )

    @classmethod
    def unpacked(cls, text: str) -> "Take":
        stored: dict[str, Any] = {}
        for path, values in unpack(text).items():
            name, _, part = path.partition(".")
            stored.setdefault(name, {})[part] = values
        return cls(**{name: kind.unpacked(stored[name]) for name, kind in _kinds(cls).items() if name in stored})

    def _layers(self) -> Iterator[tuple[str, Any, Any]]:
        return (
            (name, kind, layer) for name, kind in _kinds(self).items() if (layer := getattr(self, name)) is not None
        )


def _kinds(take: Take | type[Take]) -> dict[str, Any]:
    return {each.name: each.metadata["kind"] for each in fields(take) if "kind" in each.metadata}


def join(takes: Sequence[Take]) -> Take:
    """One take from several with cues. A mouth says one thing at a time, so a later line takes over while it speaks."""
    if len(takes) == 1:
        return takes[0]
    spoken = sorted(
        ((take, take.cues[0].start, take.cues[-1].end) for take in takes if take.cues), key=lambda line: line[1]
    )
    layers: dict[str, Any] = {"cues": ()}
    for name, kind in _kinds(takes[0]).items():
        every = [(getattr(take, name), *speaks) for take, *speaks in spoken]
        if lines := [line for line in every if line[0] is not None]:
            layers[name] = kind.joined(every if isinstance(kind, ContourLayer) else lines)
    return type(takes[0])(**layers)


def chain(before: Take, take: Take, after: Take) -> Take:
    """The take, with what the others have of its layers on each side of it."""
    layers = {}
    for name, kind, layer in take._layers():
        layers[name] = (
            kind.chained([each for each in (getattr(before, name), layer, getattr(after, name)) if each])
            if layer
            else layer
        )
    return replace(take, **layers)


@dataclass(frozen=True, eq=False)
class Frames:
    """Weights on consecutive whole frames from `first`. Frame n shows the take at n / fps seconds.

    The first and last frames are neutral. `channels` holds all 14 shapes and `tongue_up`, or for a curve
    file played as curves its own columns; never `sil` or `Vol`.
    """

    first: int
    channels: Mapping[str, Floats]
    interpolation: Interpolation
    # For each shape, the share of its weight that each of its phones has. These times are frame numbers.
    phones: Mapping[str, Mapping[str, Signal]] = field(default_factory=dict)
    # From `natural`: the mouth that `channels` only come near.
    mouth: MouthMotion | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all that a rig may be given."""
        return (*self.channels, *(self.mouth.movements if self.mouth else ()))

    @property
    def moving(self) -> NDArray[np.bool_]:
        """Which frames are not neutral."""
        arrays = (*self.channels.values(), *(self.mouth.arrays() if self.mouth else ()))
        return np.asarray(np.any([values != 0 for values in arrays], axis=0))

    def __len__(self) -> int:
        return len(next(iter(self.channels.values())))

    @property
    def last(self) -> int:
        return self.first + len(self) - 1
