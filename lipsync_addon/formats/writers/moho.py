"""Moho's switch data (.dat), in Preston Blair's names."""

from itertools import groupby

from ...core.phones import sounds_of
from ...core.timeline import Take
from ...core.visemes import SILENCE, TOUCHING
from .silences import without_gaps

_NAMES = {SILENCE: "rest", "PP": "MBP", "FF": "FV", "nn": "L", "aa": "AI", "E": "E", "ih": "E", "oh": "O", "ou": "U"}


def encode(take: Take, fps: float) -> str:
    """A closure shorter than a frame still gets one."""
    cues = list(sounds_of(without_gaps(take), take.phones))
    shown: dict[int, str] = {}
    free = 0  # the first frame that no closure holds
    for cue in cues:
        name = "WQ" if cue.phone == "w" else _NAMES.get(cue.viseme, "etc")
        frame = max(round(cue.start * fps), free)
        if cue.viseme in TOUCHING and frame <= round(cue.end * fps):
            shown[frame], free = name, frame + 1
        elif frame < round(cue.end * fps) or frame == free:
            shown[frame] = name
    if cues[-1].viseme != SILENCE:
        shown[max(round(cues[-1].end * fps), free)] = _NAMES[SILENCE]
    switches = (f"{next(frames) + 1} {name}\n" for name, frames in groupby(sorted(shown), key=shown.__getitem__))
    return "MohoSwitch1\n" + "".join(switches)
