"""For the formats that leave no gaps between cues."""

from ...core.timeline import SAME_TIME, Cue, Take
from ...core.visemes import SILENCE


def without_gaps(take: Take) -> list[Cue]:
    """The take's cues from time 0 to its end, with silence written out."""
    cues: list[Cue] = []
    for cue in take.cues or ():
        reached = cues[-1].end if cues else 0.0
        if cue.start > reached + SAME_TIME:
            cues.append(Cue(reached, cue.start, SILENCE))
        if cue.end > reached:
            cues.append(cue._replace(start=cues[-1].end if cues else 0.0))
    reached = cues[-1].end if cues else 0.0
    end = float(take.curves.times[-1]) if take.curves is not None and len(take.curves.times) else reached
    if end > reached + SAME_TIME or not cues:
        cues.append(Cue(reached, max(end, reached + 0.01), SILENCE))
    return cues
