"""Rhubarb Lip Sync's JSON."""

import json
from itertools import groupby

from ...core.phones import Sound, sounds_of
from ...core.timeline import Take
from ...core.visemes import SILENCE
from .silences import without_gaps

# Every other shape is B.
_LETTERS = {SILENCE: "X", "PP": "A", "E": "C", "aa": "D", "oh": "E", "RR": "E", "ou": "F", "FF": "G", "nn": "H"}


def _letter(sound: Sound) -> str:
    """H shows the tongue, which is for l."""
    return "B" if sound.phone == "n" else _LETTERS.get(sound.viseme, "B")


def encode(take: Take, fps: float) -> str:
    """In Rhubarb's hundredths of a second, from 0 and without gaps."""
    spans = [
        (round(cue.start, 2), round(cue.end, 2), _letter(cue)) for cue in sounds_of(without_gaps(take), take.phones)
    ]
    cues = []
    for letter, group in groupby((span for span in spans if span[1] > span[0]), key=lambda span: span[2]):
        run = list(group)
        cues.append(json.dumps({"start": run[0][0], "end": run[-1][1], "value": letter}))
    metadata = json.dumps({"soundFile": "", "duration": spans[-1][1]})
    return f'{{\n  "metadata": {metadata},\n  "mouthCues": [\n    ' + ",\n    ".join(cues) + "\n  ]\n}\n"
