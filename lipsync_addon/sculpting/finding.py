"""Finds the lips unaided: a gap in the middle of the profile, followed sideways to two corners."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.numerics import transformed
from .creases import creases
from .eyes import find_eyes
from .features import chin_below, is_upside_down, nose_above, strangeness
from .mouth import MeshMouth, gap_near, smoothed, triangles_near
from .placing import mouth_along, within_its_pit
from .profiles import Gap, Profile, gaps_in, profile_of
from .surface import Surface
from .views import SQUARE, View, views_of

_PIECES_TRIED, _SEALED_TRIED = 12, 3
# How much doubt there may be.
_PLAIN = 0.15  # to stop looking
_ASKEW_AT = 0.3  # not to try a nod
_SURE, _SURE_IF_ODD = 0.9, 0.65  # to go ahead without asking
_LIKELY = 1.8  # to suggest it
_ON_ITS_HEAD = 0.3  # added for a head that would be upside down in the world
_EYES = 0.7  # taken off for a pair of them
_SHARP = 0.5  # what the slope of a crease lacks of this is added
_STEPS = 70  # sideways steps that would add up to the height from the mouth to the crown


class Finding(NamedTuple):
    mouth: MeshMouth | None
    sure: bool


class _Candidate(NamedTuple):
    doubt: float
    mouth: MeshMouth
    view: View


def find_mouth(surface: Surface, own: Mask, turn: Floats, sealed: bool = False) -> Finding:
    """Looks at the pieces with a point that is `own`. `turn` has the axes of the head's object, one to a row.

    With `sealed`, a crease will do where there is no gap, and a pair of eyes settles a doubt.
    """
    owners = surface.pieces[surface.triangles[:, 0]]
    skins = {piece: surface.triangles[owners == piece] for piece in _largest(surface, own)}
    found: list[_Candidate] = []
    for view in (views := views_of(surface.points[own], turn)):
        if any(each.doubt <= view.oddness + _PLAIN for each in found):
            break
        found += _candidates(surface, skins, view)
    if found and (best := min(found, key=lambda each: each.doubt)).doubt > _ASKEW_AT:
        frontal = min(found, key=lambda each: (each.view.oddness, each.doubt))
        for start, degrees in product((best,) if frontal is best else (best, frontal), (-30, -15, 15, 30)):
            found += _candidates(surface, {start.mouth.piece: skins[start.mouth.piece]}, start.view.nodded(degrees))
    if sealed and not _verdict(found).sure:
        for view in (view for view in views if view.oddness <= SQUARE):
            if not any(each.doubt <= view.oddness + _ASKEW_AT for each in found):
                found += _sealed_candidates(surface, dict(list(skins.items())[:_SEALED_TRIED]), view)
        found = sorted(found, key=lambda each: each.doubt)[:_SEALED_TRIED]
        found = [each for each in found if not any(_is_under_the_nose(each, other) for other in found)]
        found = [each._replace(doubt=each.doubt - _EYES) for each in found if _has_eyes(surface, each.mouth)] or found
        found = [each._replace(mouth=within_its_pit(surface, each.mouth)) for each in found]
    return _verdict(found)


def _verdict(found: list[_Candidate]) -> Finding:
    best = min(found, key=lambda each: each.doubt, default=None)
    if best is None or best.doubt > _LIKELY:
        return Finding(None, False)
    sure = best.doubt < (_SURE_IF_ODD if best.view.oddness else _SURE)
    return Finding(best.mouth, sure and not any(_are_rivals(best, each) for each in found))


def _is_under_the_nose(candidate: _Candidate, other: _Candidate) -> bool:
    """The fold there has the lips for its chin."""
    chin, lips = candidate.mouth.chin @ candidate.view.axes, other.mouth.middle @ other.view.axes
    return bool(other.doubt < _LIKELY and np.linalg.norm(chin - lips) < 0.6 * other.mouth.half_width)


def _has_eyes(surface: Surface, mouth: MeshMouth) -> bool:
    eyes = find_eyes(surface, transformed(surface.points, mouth.axes), mouth).found
    return len(eyes) == 2 and all(eye.balls for eye in eyes)


def _are_rivals(best: _Candidate, other: _Candidate) -> bool:
    first, second = (each.mouth.middle @ each.view.axes for each in (best, other))
    differs = np.linalg.norm(first - second) > best.mouth.half_width or best.view.axes[2] @ other.view.axes[2] < 0
    return bool(differs) and other.doubt < best.doubt + _PLAIN


def _largest(surface: Surface, own: Mask) -> list[int]:
    """By area and by points together: hair and clothes can be larger than the face, and teeth finer."""
    first, second, third = surface.points[surface.triangles.T]
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    sizes = np.sqrt(np.bincount(surface.pieces[surface.triangles[:, 0]], areas, surface.pieces.max() + 1))
    sizes *= np.bincount(surface.pieces) * (np.bincount(surface.pieces, own) > 0)
    return [piece for piece in np.argsort(-sizes)[:_PIECES_TRIED].tolist() if sizes[piece] > 0]


def _candidates(surface: Surface, skins: dict[int, Indices], view: View) -> Iterator[_Candidate]:
    points = transformed(surface.points, view.axes)
    for piece, skin in skins.items():
        for gaps, crown in _slits(points, skin, points[surface.pieces == piece], view):
            lips = smoothed(np.array([each.ends for each in gaps]))
            lip, half_width = lips[len(lips) // 2, 1], (lips[-1, 0, 0] - lips[0, 0, 0]) / 2
            chin = chin_below(points, skin, lip, half_width, crown)
            guess = lip + half_width * np.array([0, 0.3, -1.6])
            mouth = MeshMouth(view.axes, piece, lips, gaps, guess if chin is None else chin, None)
            # A cartoon's nose can be a piece of its own.
            noses = (
                nose_above(points, each, mouth.middle, half_width, mouth.jaw_size) for each in (skin, surface.triangles)
            )
            mouth = replace(mouth, nose=next((height for height in noses if height is not None), None))
            yield _Candidate(_doubt(points, skin, mouth, chin is not None, view), mouth, view)


def _sealed_candidates(surface: Surface, skins: dict[int, Indices], view: View) -> Iterator[_Candidate]:
    points = transformed(surface.points, view.axes)
    for piece, skin in skins.items():
        if not (profile := _middle_profile(points, skin, points[surface.members[piece]], view)):
            continue
        top = points[surface.members[piece], 2].max()
        for line, sharpness in creases(points, skin, profile, top):
            lip = line[len(line) // 2]
            if (chin := chin_below(points, skin, lip, np.ptp(line[:, 0]) / 2, top - lip[2])) is not None:
                mouth = mouth_along(surface, points, view.axes, piece, line, chin)
                yield _Candidate(_doubt(points, skin, mouth, True, view) + max(_SHARP - sharpness, 0), mouth, view)


def _doubt(points: Floats, skin: Indices, mouth: MeshMouth, has_chin: bool, view: View) -> float:
    doubt = strangeness(points, skin, mouth, has_chin)
    if view.oddness:  # what does not face the front has more to prove
        doubt = 2 * doubt + view.oddness + is_upside_down(points, skin, mouth) + _ON_ITS_HEAD * (view.axes[2, 2] < -0.5)
    return doubt


def _middle_profile(points: Floats, skin: Indices, own: Floats, view: View) -> Profile | None:
    """Of one piece, whose points are `own`."""
    top, bottom, width = own[:, 2].max(), own[:, 2].min(), np.ptp(own[:, 0])
    if min(top - bottom, width) <= 1e-6 * np.ptp(own[:, 1]):
        return None
    # The head's own middle, whatever the arms are doing. It is off by a hair so as to miss the vertices there.
    head = own[own[:, 2] >= top - 0.1 * (top - bottom), 0]
    whole = (own[:, 0].min() + own[:, 0].max()) / 2
    symmetric = abs(own[:, 0].mean() - whole) < 0.01 * width
    if view.oddness and not symmetric:
        return None
    x = (whole if symmetric else (head.min() + head.max()) / 2) + 1e-4 * width
    return profile_of(points, skin, x, top, bottom, 1200)


def _slits(points: Floats, skin: Indices, own: Floats, view: View) -> Iterator[tuple[tuple[Gap, ...], float]]:
    """Each slit across the middle of one piece, and how far it is under the top."""
    profile = _middle_profile(points, skin, own, view)
    for gap in gaps_in(profile, 4, 0.15 * np.ptp(own[:, 2])) if profile else ():
        crown = own[:, 2].max() - gap.middle[2]
        if 0.04 * crown < gap.path and gap.size < 0.4 * crown and (gaps := _slit(points, skin, gap, crown)):
            yield gaps, crown


def _slit(points: Floats, skin: Indices, gap: Gap, crown: float) -> tuple[Gap, ...]:
    """The gap from corner to corner, if it is level, centred, wider than high, and more than a wrinkle."""
    near = triangles_near(points, skin, gap.middle, crown, 0.5 * crown)
    left = _followed(points, near, gap, -crown / _STEPS)
    right = left and _followed(points, near, gap, crown / _STEPS)
    if not right:
        return ()
    first, last = left[-1].middle, right[-1].middle
    half_width, _, lean = (last - first) / 2
    off_centre = abs(first[0] + half_width - gap.middle[0])
    least = max(0.025 * crown, 0.6 * gap.size, 4 * abs(lean), 3 * off_centre)
    return (*left[::-1], gap, *right) if least < half_width < gap.path / 0.4 else ()


def _followed(points: Floats, skin: Indices, gap: Gap, step: float) -> list[Gap]:
    """The same gap in slice after slice, up to its corner. Empty if it has none, as a lid or a collar has not."""
    found, reach, halvings = [gap], 2 * abs(step), 0
    while halvings < 4:
        last = found[-1]
        expected = last.middle + np.array([step, 0, 0])
        if beside := gap_near(points, skin, expected, reach, last.size + reach):
            found.append(beside)
            if len(found) > _STEPS:
                return []
        if halvings or not beside:
            step, halvings = step / 2, halvings + 1
    x, _, z = found[-1].middle
    cheek = profile_of(points, skin, x + np.sign(step) * reach / 2, z + reach, z - reach, 4)
    return found[1:] if len(cheek.points) else []
