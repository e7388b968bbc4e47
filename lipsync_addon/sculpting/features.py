"""The face around a mouth, read from its profile: the chin, the nose, and whether it is a face at all."""

import numpy as np

from ..core.arrays import Floats, Indices
from .mouth import MeshMouth
from .profiles import profile_of


def chin_below(points: Floats, skin: Indices, lip: Floats, half_width: float, crown: float) -> Floats | None:
    """Where the profile under the lower lip turns back for the throat, or ends."""
    depth = max(4 * half_width, 0.6 * crown)
    profile = profile_of(points, skin, lip[0], lip[2], lip[2] - depth, 200).points
    profile = profile[profile[:, 2] < lip[2] - 0.4 * half_width]
    if not len(profile):
        return None
    jut = -0.7 * profile[:, 1] - profile[:, 2]  # down and forwards
    turned = np.maximum.accumulate(jut) - jut > 0.2 * half_width
    turned[1:] |= np.diff(profile[:, 2]) < -0.02 * depth
    if turned.any():
        return np.asarray(profile[jut[: turned.argmax()].argmax()])
    return np.asarray(profile[jut.argmax()]) if profile[-1, 2] > lip[2] - 0.98 * depth else None


def nose_above(points: Floats, triangles: Indices, lip: Floats, half_width: float, jaw_size: float) -> float | None:
    """The height of the tip of something that stands out both from the cheeks and from the face over it."""
    bottom, top = lip[2] + 0.3 * jaw_size, lip[2] + 2.6 * jaw_size
    heights = np.linspace(bottom, top, 60)
    aside = max(half_width, 0.55 * jaw_size)
    depths = []
    for x in (lip[0], lip[0] - aside, lip[0] + aside):
        profile = profile_of(points, triangles, x, top, bottom, 60).points[::-1]
        if not len(profile):
            return None
        depths.append(np.interp(heights, profile[:, 2], profile[:, 1]))
    middle, cheeks = depths[0], np.minimum(depths[1], depths[2])
    rising = np.maximum.accumulate(middle) - middle
    falling = np.maximum.accumulate(middle[::-1])[::-1] - middle
    nosy = (
        (cheeks - middle > 0.2 * jaw_size)
        & (np.minimum(rising, falling) > 0.06 * jaw_size)
        & (heights < top - jaw_size / 2)
    )
    if not nosy.any():
        return None
    # The first peak: hair may stand out further, higher up.
    tip = int(nosy.argmax())
    while tip + 1 < len(middle) and middle[tip + 1] < middle[tip]:
        tip += 1
    return float(heights[tip])


def strangeness(points: Floats, skin: Indices, mouth: MeshMouth, has_chin: bool) -> float:
    """How unlike a face the surroundings of a slit are: under 0.5 for most people, and over 1 for most else."""
    middle, size, width = mouth.middle, mouth.jaw_size, mouth.half_width
    rows = 12
    slices = [
        profile_of(points, skin, middle[0] + aside * width, middle[2] + 1.7 * size, middle[2] + 0.3 * size, rows).points
        for aside in (0.01, -0.7, 0.7)
    ]
    if min(map(len, slices)) < rows - 3:
        return np.inf
    heights = slices[0][:, 2]
    centre, left, right = ((np.interp(-heights, -each[:, 2], each[:, 1]) - middle[1]) / size for each in slices)
    nose = None if mouth.nose is None else (mouth.nose - middle[2]) / size
    flaws = (
        _outside(float(centre.mean()), -0.35, 0.1) * 1.5,
        _outside(float(np.ptp(centre)), 0, 0.8),
        _outside(float(np.median(np.abs(left - right))), 0, 0.03) * 4,
        _outside((mouth.chin[1] - middle[1]) / size, 0.1, 0.6) * 1.5 if has_chin else 1,
        _outside(np.log(size / width), np.log(1.4), np.log(2.7)),
        _outside(nose, 0.5, 1.1) if nose is not None else 0.5,
        _outside((points[skin[:, 0], 2].max() - middle[2]) / size, 2.8, np.inf) * 0.7,
        _outside(float(np.median([gap.size for gap in mouth.gaps] or 0)) / width, 0, 0.3) * 0.5,
    )
    return float(sum(flaws))


def is_upside_down(points: Floats, skin: Indices, mouth: MeshMouth) -> bool:
    """Whether what passes for the chin is narrower than what passes for the nose."""
    (x, _, z), size = mouth.middle, mouth.jaw_size
    ridges = []
    for top, bottom in ((z + 1.1 * size, z + 0.35 * size), (z - 0.35 * size, z - 0.85 * size)):
        centre, aside = (
            profile_of(points, skin, x + out * mouth.half_width, top, bottom, 10).points for out in (0.01, 0.8)
        )
        if not (len(centre) and len(aside)):
            return False
        ridges.append(np.median(aside[:, 1] - np.interp(-aside[:, 2], -centre[:, 2], centre[:, 1])))
    return bool(ridges[1] > ridges[0] + 0.1 * size)


def _outside(value: float, low: float, high: float) -> float:
    return max(low - value, value - high, 0)
