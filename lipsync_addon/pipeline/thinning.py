"""From a performance's values on every frame to each line's keys."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, runs
from ..core.mouth.movements import PRESS
from ..core.steps import Pause, Steps
from ..core.thinning import Keys, thin, thin_together
from ..core.timeline import Frames, Interpolation
from ..keys import keyframes as k
from ..keys.record import LINE
from ..mapping.retarget import Address, Channel, Channels
from .performing import Performance
from .shot import Shot

Speech = dict[Address, tuple[Channel, Floats]]


class Tolerance(NamedTuple):
    """As a share of a channel's travel, at each end of Key Density."""

    finest: float
    coarsest: float
    keys_a_second: float = 0  # the most for all the channels together. With a limit, keys are always on poses


MOUTH, FACE = Tolerance(0.02, 0.25), Tolerance(0.008, 0.08)  # the last is a quarter of a degree, for eyes and head
MOUTH_SLIDERS, FACE_SLIDERS = Tolerance(0.2, 0.7, 38), Tolerance(0.15, 0.6, 14)
_EXACT = 0.002
_LOOSENING = 1.12 ** np.arange(9)  # a single word cannot keep to the limit, and must not be spoilt for it


class _Series(NamedTuple):
    """All that decides a channel's keys. The teeth and tongue mostly repeat the lips' channels."""

    values: bytes
    stepped: bool
    travel: float
    seals: bool


def thinned(
    shot: Shot,
    performance: Performance,
    channels: Channels,
    count: int,
    tolerance: Tolerance,
    sealing: Collection[tuple[Any, str]],
    closures: Sequence[int],
    poses: Sequence[int] = (),
) -> Steps[list[Speech]]:
    """For each of the group's lines, its keys on each channel.

    The `sealing` properties are exact at the `closures`, where their small errors would add up to a gap. Where keys
    go on poses, they keep to the given `poses` if they can. Both are offsets.
    """
    frames, owners, density = performance.frames, performance.lines, shot.settings.key_density
    changes = np.diff(owners, prepend=-1, append=-1) != 0
    edges, spans = np.flatnonzero((changes[:-1] | changes[1:]) & (owners >= 0)).tolist(), np.cumsum(changes[:-1])
    series = {
        address: _Series(values.tobytes(), channel.stepped, channel.travel, address[:2] in sealing)
        for address, (channel, values) in channels.items()
    }
    posed: dict[_Series, Keys] = {}
    if (tolerance.keys_a_second or density < 1) and (
        blending := [each for each in series.values() if not each.stepped]
    ):
        most = tolerance.keys_a_second * (2 + density) / 3 * np.sum(owners >= 0) / shot.shown_fps or np.inf
        allowed = tolerance.finest**density * tolerance.coarsest ** (1 - density)
        posed = _on_poses(list(dict.fromkeys(blending)), frames.interpolation, allowed, most, edges, closures, poses)
    speech: list[Speech] = [{} for _ in range(count)]
    known: dict[_Series, list[Floats]] = {}
    for address, (channel, values) in channels.items():
        if (same := series[address]) not in known:
            interpolation: Interpolation = "CONSTANT" if channel.stepped else frames.interpolation
            needed = [*edges, *closures] if same.seals and interpolation != "CONSTANT" else edges
            few = posed.get(same) or thin(values, interpolation, tolerance.finest * min(channel.travel, 1), needed)
            keys = k.from_thinned(few, frames.first, interpolation)
            rows = (keys[:, k.FRAME] - frames.first).astype(np.intp)
            keys = k.widened(k.retimed(keys, shot.fps / shot.shown_fps, 0.0), owners[rows], spans[rows])
            keys = keys[np.argsort(owners[rows], kind="stable")]
            known[same] = np.split(keys, np.searchsorted(keys[:, LINE], np.arange(count)))[1:]
            yield Pause.BREATH
        for own, keys in zip(speech, known[same], strict=True):
            if len(keys):
                own[address] = channel._replace(idle=float(values[0])) if channel.stepped else channel, keys
    return speech


def closures_of(frames: Frames) -> list[int]:
    """The offsets of the first and last frame on which the lips are at their closest, for each p, b and m."""
    closing = frames.mouth.movements[PRESS] if frames.mouth else frames.channels.get("PP", np.zeros(0))
    peaks = (
        start + np.flatnonzero(closing[start:end] == closing[start:end].max()) for start, end in runs(closing > 0.25)
    )
    shut = runs(closing == 1) if frames.mouth else [(peak[0], peak[-1] + 1) for peak in peaks]
    return [frame for start, end in shut for frame in (start, end - 1)]


def _on_poses(
    series: Sequence[_Series],
    interpolation: Interpolation,
    tolerance: float,
    most: float,
    edges: Sequence[int],
    closures: Sequence[int],
    poses: Sequence[int],
) -> dict[_Series, Keys]:
    rows, travels = np.array([np.frombuffer(each.values) for each in series]), [each.travel for each in series]
    is_exact = np.outer([each.seals for each in series], np.isin(np.arange(rows.shape[1]), closures))
    for looser in _LOOSENING:
        tolerances = np.where(is_exact, _EXACT, looser * tolerance) * np.array(travels)[:, None]
        found = thin_together(rows, interpolation, tolerances, edges, poses)
        if sum(len(keys.frames) for keys in found) <= most:
            break
    return dict(zip(series, found, strict=True))
