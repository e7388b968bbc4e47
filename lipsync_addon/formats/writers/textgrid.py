"""Praat's TextGrid: the long layout, with a tier of visemes and one of any words."""

from collections.abc import Iterator, Sequence

from ...core.timeline import SAME_TIME, Take, Word
from ...core.visemes import SILENCE
from .silences import without_gaps

Interval = tuple[float, float, str]


def encode(take: Take, fps: float) -> str:
    cues = without_gaps(take)
    end = cues[-1].end
    tiers = {"visemes": [(cue.start, cue.end, "" if cue.viseme == SILENCE else cue.viseme) for cue in cues]}
    if take.words:
        tiers["words"] = list(_with_pauses(take.words, end))
    text = (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {end:.6f}\ntiers? <exists>\n'
        f"size = {len(tiers)}\nitem []:\n"
    )
    for place, (name, intervals) in enumerate(tiers.items(), 1):
        text += (
            f'    item [{place}]:\n        class = "IntervalTier"\n        name = "{name}"\n'
            f"        xmin = 0\n        xmax = {end:.6f}\n        intervals: size = {len(intervals)}\n"
        )
        for number, (first, last, label) in enumerate(intervals, 1):
            quoted = label.replace('"', '""')
            text += (
                f"        intervals [{number}]:\n            xmin = {first:.6f}\n"
                f'            xmax = {last:.6f}\n            text = "{quoted}"\n'
            )
    return text


def _with_pauses(words: Sequence[Word], end: float) -> Iterator[Interval]:
    """A tier has no gap and no overlap."""
    reached = 0.0
    for word in (*words, Word(end, end, "")):
        for stop, label in ((min(word.start, end), ""), (min(word.end, end), word.text)):
            if stop > reached + (0 if stop == end else SAME_TIME):
                yield reached, stop, label
                reached = stop
