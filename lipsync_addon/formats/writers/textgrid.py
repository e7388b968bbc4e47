"""Praat's TextGrid: the long layout, with one tier of visemes."""

from ...core.timeline import Take
from ...core.visemes import SILENCE
from .silences import without_gaps


def encode(take: Take, fps: float) -> str:
    cues = without_gaps(take)
    end = f"{cues[-1].end:.6f}"
    text = (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {end}\ntiers? <exists>\nsize = 1\n'
        f'item []:\n    item [1]:\n        class = "IntervalTier"\n        name = "visemes"\n'
        f"        xmin = 0\n        xmax = {end}\n        intervals: size = {len(cues)}\n"
    )
    for number, cue in enumerate(cues, 1):
        label = "" if cue.viseme == SILENCE else cue.viseme
        text += (
            f"        intervals [{number}]:\n            xmin = {cue.start:.6f}\n"
            f'            xmax = {cue.end:.6f}\n            text = "{label}"\n'
        )
    return text
