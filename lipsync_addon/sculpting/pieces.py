"""What the pieces that are not joined to the skin do: teeth, a tongue, a mouth bag, a beard."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from .influence import Bearings, lower_row, reach_of
from .mouth import MeshMouth
from .surface import Surface, nearest

_TONGUE = re.compile(r"tongue|tounge|舌", re.IGNORECASE)
_TEETH = re.compile(r"teeth|tooth|gum|歯", re.IGNORECASE)
_BEARD = re.compile(r"beard|mo?ustache|goatee|髭", re.IGNORECASE)
_LOWER = re.compile(r"low|down|bottom|下", re.IGNORECASE)
_UPPER = re.compile(r"up|top|上", re.IGNORECASE)
_MOST_SKIN_POINTS = 3000


class Pieces(NamedTuple):
    """For each of V points."""

    soft: Mask  # moves as skin does
    roots: Floats  # (V, 3) where that is weighed: a long beard hangs from the chin
    bearings: Bearings  # of what is soft
    on_jaw: Floats  # for the rest, its share in the jaw's swing
    tongue: Mask
    has_teeth: bool


def sort_pieces(surface: Surface, points: Floats, mouth: MeshMouth, on_skin: Bearings, names: Sequence[str]) -> Pieces:
    """`names` has for each piece the name of its object."""
    soft = surface.pieces == mouth.piece
    side, distance = on_skin.side.copy(), on_skin.distance.copy()
    on_jaw, tongue = np.zeros(len(points)), np.zeros(len(points), bool)
    skin = np.flatnonzero(soft & (distance < reach_of(mouth)))
    skin = skin[:: len(skin) // _MOST_SKIN_POINTS + 1]
    front = _front(points[skin], mouth)
    right = (points[:, 0] > mouth.middle[0] + 0.02 * mouth.half_width)[surface.triangles].sum(axis=1)
    central = np.bincount(surface.triangles[right % 3 > 0].ravel(), minlength=len(points)) > 0
    rows: list[Indices] = []
    tongue_like: list[Indices] = []
    has_teeth = False
    for piece, members in _near_pieces(surface, points, mouth):
        own, name = points[members], names[piece]
        teeth = _TEETH.search(name)
        is_inside = _is_inside(own, mouth, front, bool(teeth or _TONGUE.search(name)))
        has_teeth |= is_inside and own[:, 1].min() < mouth.middle[1] + mouth.size and not _TONGUE.search(name)
        if not is_inside:
            soft[members] = bool(_BEARD.search(name)) or _lies_on(own, points[skin], mouth)
        elif _TONGUE.search(name) and not teeth:
            on_jaw[members], tongue[members] = 1, True
        elif teeth and _UPPER.search(name) and not _LOWER.search(name):
            continue
        elif _is_like_a_tongue(own, central[members], mouth):
            on_jaw[members] = 1
            tongue_like.append(members)
        elif teeth and _LOWER.search(name) and not _UPPER.search(name):
            on_jaw[members] = 1
        else:
            rows.append(members)
    for members, share in zip(rows, _rows_on_jaw(surface, points, rows, mouth), strict=True):
        on_jaw[members] = share
    if tongue_like and not tongue.any():
        # Lower teeth in one piece with their tongue look like one too, but lie behind no other teeth.
        members = min(tongue_like, key=lambda members: np.ptp(points[members, 0]))
        tongue[members] = points[members, 1].min() > points[on_jaw > 0, 1].min()
    worn = np.flatnonzero(soft & (surface.pieces != mouth.piece))
    roots = points.copy()
    roots[worn, 2] = np.maximum(points[worn, 2], mouth.chin[2])
    under = skin[nearest(roots[worn], points[skin])[0]]
    side[worn], distance[worn] = side[under], distance[under]
    return Pieces(soft, roots, Bearings(side, distance, on_skin.teeth), on_jaw, tongue, bool(has_teeth))


def _near_pieces(surface: Surface, points: Floats, mouth: MeshMouth) -> list[tuple[int, Indices]]:
    near = np.bincount(surface.pieces, np.linalg.norm(points - mouth.middle, axis=1) < 2 * mouth.jaw_size) > 0
    near &= surface.boxes(points)[1][:, 2] < mouth.middle[2] + 2.5 * mouth.jaw_size
    near[mouth.piece] = False
    return [(piece, surface.members[piece]) for piece in np.flatnonzero(near).tolist()]


def _front(skin: Floats, mouth: MeshMouth) -> Floats:
    """The skin's outside around the lips: the foremost point in each cell of a grid."""
    cells = np.round((skin - mouth.middle) / (0.2 * mouth.half_width)).astype(np.intp)
    order = np.argsort(skin[:, 1])
    return np.asarray(skin[order[np.unique(cells[order, 0] * 10_000 + cells[order, 2], return_index=True)[1]]])


def _is_inside(points: Floats, mouth: MeshMouth, front: Floats, named: bool) -> bool:
    size, offset = mouth.jaw_size, points - mouth.middle
    slack = 1.6 if named else 1
    wide, high = slack * max(1.9 * mouth.half_width, size), slack * 1.1 * size
    boxed = (np.abs(offset[:, 0]) < wide) & (np.abs(offset[:, 2]) < high) & (offset[:, 1] < 1.5 * reach_of(mouth))
    if boxed.mean() < 0.85 or abs(offset[:, 2].mean()) > 0.7 * high:
        return False
    some = points[:: len(points) // 200 + 1]
    ahead = np.minimum(
        front[nearest(some[:, ::2], front[:, ::2])[0], 1], mouth.line_at(some[:, 0])[:, 1] + mouth.half_width / 2
    )
    return named or bool((some[:, 1] > ahead + 0.08 * mouth.half_width).mean() > 0.6)


def _lies_on(points: Floats, skin: Floats, mouth: MeshMouth) -> bool:
    """Whether this grows from the lower face, as a beard does, and a collar or a lock of hair does not."""
    size, some = mouth.jaw_size, points[:: len(points) // 200 + 1]
    under, away = nearest(some, skin)
    offset = skin[under] - mouth.middle
    on_face = (
        (offset[:, 2] > -1.3 * size) & (offset[:, 2] < 0.75 * size) & (skin[under, 1] < mouth.chin[1] + 1.1 * size)
    )
    return bool(
        on_face.mean() > 0.5 and away[on_face].min() < 0.2 * size and points[:, 2].max() < mouth.middle[2] + 2 * size
    )


def _is_like_a_tongue(points: Floats, central: Mask, mouth: MeshMouth) -> bool:
    """A long, low body in the middle of the mouth. A row of teeth is hollow there, and a palate is higher."""
    offset = points - mouth.middle
    wide, long, high = np.ptp(offset, axis=0)
    along_middle = offset[central, 1]
    return bool(
        len(along_middle)
        and np.ptp(along_middle) > 0.7 * long
        and long > max(0.6 * mouth.half_width, 0.6 * wide, high)
        and 0.4 * mouth.half_width < wide < 2.1 * mouth.half_width
        and offset[:, 2].min() < 0.1 * mouth.half_width
    )


def _rows_on_jaw(surface: Surface, points: Floats, rows: list[Indices], mouth: MeshMouth) -> list[Floats | float]:
    """Teeth go with the jaw if they are under the bite. A piece on both sides of it, such as a bag, is stretched."""
    if not (pieces := [points[members] for members in rows]):
        return []
    everything, level = np.vstack(pieces), mouth.middle[2]
    # The bite slopes: at each depth it is midway between the highest and the lowest.
    depths = np.linspace(everything[:, 1].min(), everything[:, 1].max(), 5)
    layers = [everything[np.abs(everything[:, 1] - depth) <= depths[1] - depths[0], 2] for depth in depths]
    low, high = np.array([(layer.min(), layer.max()) if len(layer) else (level, level) for layer in layers]).T
    two_rows = min(high[0] - level, level - low[0]) > 0.25 * (high[0] - low[0])
    bite = (low + high) / 2 if two_rows else np.full(5, level)
    shares: list[Floats | float] = []
    for members, piece in zip(rows, pieces, strict=True):
        under = np.interp(piece[:, 1], depths, bite) - piece[:, 2]
        front = under[piece[:, 1] <= piece[:, 1].min() + 0.15 * np.ptp(piece[:, 1])]
        if min(front.max(), -front.min()) > 0.36 * np.ptp(front) and np.ptp(front) > 0.6 * (high - low)[0]:
            own = surface.triangles[surface.pieces[surface.triangles[:, 0]] == surface.pieces[members[0]]]
            shares.append(lower_row(piece, np.searchsorted(members, own), under, min(mouth.size, np.ptp(under))))
        else:
            shares.append(float(front.max() + front.min() > 0))
    return shares
