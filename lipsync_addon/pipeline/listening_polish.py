"""Polish that was made while a character listens belongs to its frames, and not to the line that keyed them."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..keys import keyframes as k
from ..keys.record import END_TIME, Baked, Polish, Spoken

AROUND_A_LINE = 0.5  # seconds in which polish still goes with its sound
# A pose is left this far past its frame. Its key goes on the whole frame and the record keeps the slip, so the pose is
# still known for a listener's after a line has grown or slid up to it.
_LEFT_HERE = 1e-5


def leave_on_frames(polish: Polish, shift: float, lines: Iterable[Spoken]) -> tuple[list[Polish], Polish]:
    """What lies away from its line, on the new lines that key those frames, and the rest.

    `shift` is the frames by which it plays later than its keys stand, or endless if those have gone astray.
    """
    old, (start, end) = polish.line, polish.line.heard
    # What a line remembers of its sliders has no keys of its own, and goes by all the others.
    is_remembered = polish.address and polish.address.owner is None
    hosts = [line for line in lines if polish.address in line.speech or (is_remembered and line.speech)]

    def frames(times: Floats, new: Baked) -> Floats:
        found = old.frames_at(times) + shift if math.isfinite(shift) else old.played_at(times) * new.fps
        return np.where(abs(found - found.round()) < 2 * _LEFT_HERE, found.round() + _LEFT_HERE, found)

    def hosts_of(times: Floats) -> Indices:
        is_away = (times < start - AROUND_A_LINE) | (times > end + AROUND_A_LINE)
        is_away |= abs(old.frames_at(times) % 1 - _LEFT_HERE) < _LEFT_HERE / 100
        # A higher frame rate keys more frames, and what was set on those stays at a lower one too.
        reach = np.inf if hosts and hosts[0].line.fps != old.fps else 0.5
        found, nearest = np.full(len(times), -1), np.full(len(times), reach)
        for number, host in enumerate(hosts if is_away.any() else ()):
            keyed = [
                keys[:, k.FRAME]
                for address, (_, keys) in host.speech.items()
                if is_remembered or address == polish.address
            ]
            first, last = min(each[0] for each in keyed), max(each[-1] for each in keyed)
            outside = (abs(frames(times, host.line) - (first + last) / 2) - (last - first) / 2).clip(0)
            found[is_away & (outside <= nearest)] = number
            nearest = np.minimum(nearest, outside)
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
        moved = part(host).retimed(lambda at, new=new: new.times_at(frames(at.ravel(), new)).reshape(at.shape))  # type: ignore[misc]
        placed.append(replace(moved, line=new))
    return placed, part(-1)
