"""The mouth between the corners that an artist has placed."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.messages import LipSyncError
from ..core.numerics import transformed, unit
from .features import nose_above
from .mouth import Marks, MeshMouth, gap_near, smoothed, triangles_near
from .profiles import gaps_in, profile_of
from .surface import Surface, nearest

_SLICES = 17
_DETOUR = 1.35  # where the artist says that there is a mouth, a dent will do


def placed_mouth(surface: Surface, own: Mask, turn: Floats, marks: Marks) -> MeshMouth:
    """`own` and `turn` are as for `find_mouth`."""
    given = marks.points[:3]
    across, down = given[1] - given[0], given[2] - given[:2].mean(axis=0)
    width = float(np.linalg.norm(across))
    if not np.linalg.norm(np.cross(across, down)) > 0.05 * max(width**2, 0.2 * float(down @ down)):
        raise LipSyncError("Place the two corners apart, and the chin below them")
    axes = _axes(surface.points[own], turn, given)
    points = transformed(surface.points, axes)
    first, second, chin = transformed(given, axes)
    first, second = sorted((first, second), key=lambda corner: corner[0])
    middle = (first + second) / 2
    drop = middle[2] - chin[2]
    mine = surface.triangles[(np.bincount(surface.pieces, own) > 0)[surface.pieces[surface.triangles[:, 0]]]]
    piece = _skin(points, mine, surface.pieces, np.array([first, second, chin]), max(width, drop))
    return mouth_along(surface, points, axes, piece, np.array([first, second]), chin)


def within_its_pit(surface: Surface, mouth: MeshMouth) -> MeshMouth:
    """A cut that ran on beyond the corners of one would look torn. Any other mouth stays as it is."""
    if not mouth.is_a_pit:
        return mouth
    corners = np.array([mouth.gaps[0].middle, mouth.gaps[-1].middle])
    corners[:, 1:] = corners[:, 1:].mean(axis=0)
    corners[:, 0] += np.array([-0.1, 0.1]) * mouth.half_width
    return mouth_along(surface, transformed(surface.points, mouth.axes), mouth.axes, mouth.piece, corners, mouth.chin)


def mouth_along(surface: Surface, points: Floats, axes: Floats, piece: int, line: Floats, chin: Floats) -> MeshMouth:
    """The lips or the crease near a (K, 3) line from corner to corner. All are in these `axes`."""
    first, second = line[[0, -1]]
    middle, width = (first + second) / 2, second[0] - first[0]
    drop = middle[2] - chin[2]
    skin = triangles_near(
        points, surface.triangles[surface.pieces[surface.triangles[:, 0]] == piece], middle, width, 2 * drop
    )
    reach = min(0.45 * drop, (0.35 if len(line) == 2 else 0.15) * width)
    lips, gaps = [np.array([first, first])], []
    for share in np.linspace(0, 1, _SLICES + 2)[1:-1] + 1e-4:
        x = first[0] + share * width
        y, z = (np.interp(x, line[:, 0], line[:, axis]) for axis in (1, 2))
        profile = profile_of(points, skin, x, z + reach, z - reach, 33).points
        front = np.array([x, np.quantile(profile[:, 1], 0.2) if len(profile) else y, z])
        if gap := gap_near(points, skin, front, reach, min(0.7 * width, drop), _DETOUR):
            gaps.append(gap)
            lips.append(gap.ends)
        elif len(profile):
            lips.append(np.array([_crease(profile, z)] * 2))
    if len(gaps) < _SLICES / 3 or np.median([gap.path for gap in gaps]) < 0.25 * width:
        gaps = []
    lips.append(np.array([second, second]))
    nose = nose_above(points, surface.triangles, lips[len(lips) // 2][0], width / 2, max(drop, 0.45 * width))
    return MeshMouth(axes, piece, smoothed(np.array(lips)), tuple(gaps), chin, nose)


def cut_mouth(surface: Surface, points: Floats, piece: int, sealed: MeshMouth) -> MeshMouth:
    """The mouth once it has been cut along its line. A dent around that is no gap between the lips."""
    skin = triangles_near(
        points,
        surface.triangles[surface.pieces[surface.triangles[:, 0]] == piece],
        sealed.middle,
        2 * sealed.half_width,
        sealed.jaw_size,
    )
    places, reach = sealed.line[1:-1] + 1e-4 * sealed.half_width, 0.15 * sealed.half_width
    slices = (profile_of(points, skin, x, z + reach, z - reach, 96) for x, _, z in places)
    gaps = (
        gap
        for profile in slices
        for gap in gaps_in(profile, 1, reach / 3)
        if np.isinf(gap.path) or gap.path > 8 * reach
    )
    if not (found := tuple(gaps)):
        return replace(sealed, piece=piece, gaps=())
    ends = np.array([sealed.lips[0], *(gap.ends for gap in found), sealed.lips[-1]])
    lips = smoothed(ends.mean(axis=1, keepdims=True).repeat(2, axis=1))
    return replace(sealed, piece=piece, lips=lips, gaps=found, rim=sealed.lips if sealed.is_a_pit else None)


def _axes(points: Floats, turn: Floats, marks: Floats) -> Floats:
    centre = marks[:2].mean(axis=0)
    across = unit(marks[1] - marks[0])
    rising = unit(np.cross(across, np.cross(centre - marks[2], across)))
    # A muzzle's chin is more in front of its corners than under them, so an upright head is taken as upright.
    uprights = [axis for axis in (np.eye(3)[2], turn[2]) if axis @ rising > 0.25 and abs(axis @ across) < 0.3]
    up = next((axis for axis in uprights if axis @ rising > 0.9), uprights[0] if uprights else rising)
    back = unit(np.cross(up, across))
    # The face looks away from the bulk of the head, however its vertices are spread.
    size = max(np.linalg.norm(marks - centre, axis=1))
    local = transformed(points - centre, np.array([across, back, np.cross(across, back)]))
    depths = local[(np.abs(local[:, 0]) < 3 * size) & (np.abs(local[:, 2] - size) < 2 * size), 1]
    if len(depths) and depths.min() + depths.max() < 0:
        across, back = -across, -back
    return np.array([across, back, np.cross(across, back)])


def _skin(points: Floats, triangles: Indices, pieces: Indices, marks: Floats, size: float) -> int:
    """The piece that lies nearest to all three marks."""
    near = triangles_near(points, triangles, marks.mean(axis=0), 1.5 * size, 1.5 * size)
    corners = points[near]
    spots = np.stack([*corners.transpose(1, 0, 2), corners.mean(axis=1)], axis=1)  # (T, 4, 3)
    owners = pieces[near[:, 0]]
    misses = {
        piece: float(nearest(marks, spots[owners == piece].reshape(-1, 3))[1].max())
        for piece in np.unique(owners).tolist()
    }
    if min(misses.values(), default=np.inf) > 0.5 * size:
        raise LipSyncError("The corners and the chin must be on the head")
    return int(min(misses, key=misses.__getitem__))


def _crease(profile: Floats, height: float) -> Floats:
    """The bottom of the fold between sealed lips; on smooth skin, the point at this height."""
    y, z = profile[:, 1], profile[:, 2]
    sunk = y - np.interp(z, z[[-1, 0]], y[[-1, 0]])
    return np.asarray(profile[(sunk - 0.35 * np.abs(z - height)).argmax()])
