"""Audacity's labels."""

from ...core.timeline import Take


def encode(take: Take, fps: float) -> str:
    return "".join(f"{max(cue.start, 0):.6f}\t{cue.end:.6f}\t{cue.viseme}\n" for cue in take.cues or () if cue.end > 0)
