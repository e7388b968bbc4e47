"""Simple heads for the tests of Make Face. Each faces -Y, its mouth is 0.6 wide, and its skull 2 across."""

from typing import NamedTuple

import numpy as np

LEVEL, HALF_WIDTH, NOSE = -0.45, 0.3, -0.05
AROUND = 48
CORNERS, CHIN = ((-HALF_WIDTH, -0.84, LEVEL), (HALF_WIDTH, -0.84, LEVEL)), (0, -0.62, -0.92)


class Mesh(NamedTuple):
    points: np.ndarray
    faces: np.ndarray


def _skull(u, v):
    """A map centred on the mouth, rolled round a ball, with a nose and a chin."""
    angle = np.hypot(u, v)
    sideways = np.sinc(angle / np.pi)
    x, forward, up = u * sideways, np.cos(angle), v * sideways
    tilt = np.arcsin(LEVEL)
    y, z = -(forward * np.cos(tilt) - up * np.sin(tilt)), forward * np.sin(tilt) + up * np.cos(tilt)
    front = np.clip(-3 * y, 0, 1)
    y -= 0.2 * front * np.exp(-((x / 0.13) ** 2) - ((z - NOSE) / 0.14) ** 2)
    y -= 0.28 * front * np.exp(-((x / 0.5) ** 2) - ((z + 0.92) / 0.22) ** 2)
    return np.stack([x, y, z], axis=-1)


def head(gap=0.004, bag=True, sealed=False, rings=26):
    """Rings of quads from the lips to the back of the skull. The first ring is the lips' edge."""
    turn = np.linspace(0, 2 * np.pi, AROUND, endpoint=False)
    cos, sin = np.cos(turn).round(12), np.sin(turn).round(12)
    out = np.linspace(0, 1, rings)[:, None] ** 1.8
    rows = _skull((HALF_WIDTH + (np.pi - HALF_WIDTH) * out) * cos, (gap / 2 + (np.pi - gap / 2) * out) * sin)
    if bag and not sealed:
        for depth, wide, high in ((0.06, 0.32, 0.03), (0.1, 0.4, 0.2), (0.7, 0.4, 0.2), (0.8, 0.01, 0.01)):
            inner = np.column_stack([wide * cos, rows[-rings][:, 1] + depth, LEVEL + high * sin])
            rows = np.vstack([rows[:-rings], inner[None], rows[-rings:]])
        rows = np.vstack([rows[:-rings][::-1], rows[-rings:]])
    number = np.arange(rows.size // 3).reshape(-1, AROUND)
    if sealed:
        number[0, AROUND // 2 + 1 :] = number[0, AROUND // 2 - 1 : 0 : -1]
    beside = np.roll(number, -1, axis=1)
    return Mesh(rows.reshape(-1, 3), np.stack([number[:-1], number[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4))


def lips(bag=True):
    """The vertices in the middle of the upper and the lower lip, and at the two corners."""
    return 4 * AROUND * bag + np.array([AROUND // 4, 3 * AROUND // 4, 0, AROUND // 2])


def box(centre, size):
    corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return Mesh(corners * size + centre, np.array(faces))


def joined(*meshes):
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.vstack([mesh.points for mesh in meshes]), np.vstack(faces))


def split(mesh):
    """Every face by itself, as a flat-shaded import has them."""
    return Mesh(mesh.points[mesh.faces.ravel()], np.arange(mesh.faces.size).reshape(-1, 4))


UPPER_TEETH = box((0, -0.72, LEVEL + 0.04), (0.4, 0.04, 0.12))  # they hang below the line of the lips
LOWER_TEETH = box((0, -0.67, LEVEL - 0.06), (0.4, 0.04, 0.12))
TONGUE = box((0, -0.42, LEVEL - 0.04), (0.3, 0.36, 0.08))
EYE, EYE_SIZE = (0.38, 0.28), (0.17, 0.07)  # the left one's x and z, and half its width and height


def ball(centre, radius, rings=12):
    turn, rise = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * rings, endpoint=False), np.linspace(0.01, 3.13, rings))
    number = np.arange(turn.size).reshape(turn.shape)
    beside = np.roll(number, -1, axis=1)
    points = np.stack([np.sin(rise) * np.cos(turn), np.sin(rise) * np.sin(turn), np.cos(rise)], -1).reshape(-1, 3)
    return Mesh(
        centre + radius * points, np.stack([number[:-1], number[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4)
    )


def scan(crease=0.05, has_eyeballs=True):
    """One skin with no regard for the features, as a scan has. Its lips are sealed, and eyeballs sit in holes."""
    points, faces = ball(0, 1, 72)
    x, y, z = points.T
    front = np.clip(-3 * y, 0, 1)
    y -= 0.2 * front * np.exp(-((x / 0.13) ** 2) - ((z - NOSE) / 0.14) ** 2)
    y -= 0.28 * front * np.exp(-((x / 0.5) ** 2) - ((z + 0.92) / 0.22) ** 2)
    across = front * (1 - (x / HALF_WIDTH) ** 8).clip(0)
    y += crease * across * (np.exp(-abs(z - LEVEL) / 0.03) * 1.6 - np.exp(-(((z - LEVEL) / 0.12) ** 2)))
    if not has_eyeballs:
        return Mesh(points, faces)
    place = np.column_stack([abs(x), z]) - EYE
    is_in = (np.hypot(*(place / EYE_SIZE).T) < 1) & (y < 0)
    faces = faces[~is_in[faces].all(axis=1)]
    on_rim = place[is_in] / np.hypot(*(place[is_in] / EYE_SIZE).T)[:, None] + EYE
    x[is_in], z[is_in] = on_rim[:, 0] * np.sign(x[is_in]), on_rim[:, 1]
    y[is_in] = -np.sqrt(1 - x[is_in] ** 2 - z[is_in] ** 2)
    used = np.unique(faces)
    return Mesh(points[used], np.searchsorted(used, faces))


EYEBALLS = [ball(np.array([side * EYE[0], -0.88, EYE[1]]) * (0.94, 0.78, 0.94), 0.2) for side in (1, -1)]
