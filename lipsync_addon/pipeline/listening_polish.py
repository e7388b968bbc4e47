"""Polish that was made while a character listens belongs to its frames, and not to the line that keyed them."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..keys import keyframes as k
from ..keys.record import END_TIME, Polish, Spoken

AROUND_A_LINE = 0.5  # seconds in which polish still goes with its sound


def leave_on_frames(polish: Polish, shift: float, lines: Iterable[Spoken]) -> tuple[list[Polish], Polish]:
    """What lies away from its line, on the new lines that key those frames, and the rest.

    `shift` is the frames by which it plays later than its keys stand, or endless if those have gone astray.
    """
    old, (start, end) = polish.line, polish.line.heard
    hosts = [line for line in lines if polish.address in line.speech]

    def seconds(times: Floats) -> Floats:
        return (old.frames_at(times) + shift) / old.fps if math.isfinite(shift) else old.played_at(times)

    def hosts_of(times: Floats) -> Indices:
        found, is_away = np.full(len(times), -1), (times < start - AROUND_A_LINE) | (times > end + AROUND_A_LINE)
        for number, host in enumerate(hosts if is_away.any() else ()):
            first, last = host.speech[polish.address][1][[0, -1], k.FRAME]  # type: ignore[index]
            found[is_away & (abs(seconds(times) * host.line.fps - (first + last) / 2) <= (last - first + 1) / 2)] = (
                number
            )
        return found

    times, ends = polish.poses[:, k.FRAME], polish.stretches[:, :, END_TIME]
    of_poses, of_stretches = hosts_of(times), hosts_of(ends.mean(axis=1))
    for host in np.unique(of_poses):  # a stretch goes with its pose
        of_stretches[polish.leads_to(times[of_poses == host])] = host

    def part(host: int) -> Polish:
        return replace(polish, poses=polish.poses[of_poses == host], stretches=polish.stretches[of_stretches == host])

    placed = []
    for host in np.setdiff1d(np.append(of_poses, of_stretches), [-1]):
        new = hosts[host].line
        moved = part(host).retimed(lambda at, new=new: new.times_at(seconds(at.ravel()) * new.fps).reshape(at.shape))  # type: ignore[misc]
        placed.append(replace(moved, line=new))
    return placed, part(-1)
