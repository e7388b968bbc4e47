"""Gets the artist's own keys back out of a curve that holds speech."""

from collections.abc import Callable, Mapping

import numpy as np

from ..core.arrays import Floats, Mask
from . import keyframes as k
from .comparing import SAME_VALUE, Comparison
from .marks import unmarked
from .moves import Move
from .record import HOLD, LINE, OWN, ROLE, SPAN, Curve

VISIBLE = 0.02  # of a channel's travel


def own_keys(
    curve: Curve, compared: Comparison, moves: Mapping[int, Move], carries_own: Callable[[int], bool], was_cleaned: bool
) -> Floats:
    """The artist's own keys: those that show, those that speech covers, and those that they have set since."""
    now, written, rows = curve.now, curve.written, compared.rows
    if not len(now):
        return k.NONE
    roles = np.where(rows >= 0, written[rows, ROLE], -1) if len(written) else np.full(len(now), -1)
    shown = np.flatnonzero(roles == OWN)
    sources = written[rows[shown], SPAN].astype(np.intp)
    restored = _restored(curve.own[sources], written[rows[shown]], now[shown], moves)
    shifts = now[shown, k.FRAME] - written[rows[shown], k.FRAME]

    covered = np.delete(curve.own, written[written[:, ROLE] == OWN, SPAN].astype(np.intp), axis=0)
    spoken = written[written[:, LINE] >= 0]
    if moves and len(covered) and len(spoken):
        over = spoken[k.nearest(spoken[:, k.FRAME], covered[:, k.FRAME]), LINE]
        for number in moves.keys() & set(over.astype(int).tolist()):
            under = over == number
            later = shifts[written[rows[shown], k.FRAME] > covered[under][-1, k.FRAME]]
            if later[0] if len(later) else shifts[-1:].any() or carries_own(number):
                covered[under] = moves[number].applied(covered[under])

    is_new = ((roles < 0) & (compared.lines < 0)) | ((roles == HOLD) & _keyed_over(now, compared))
    added = unmarked(now[is_new])
    added[roles[is_new] == HOLD, k.KEY_TYPE] = k.KEYFRAME
    # Clean Keyframes takes out what the speech beside it makes needless, and the curve without speech still needs.
    # Unless other curves have lost keys too, a pose was deleted on purpose. A return to rest never is.
    gone = np.setdiff1d(np.flatnonzero(written[:, ROLE] == OWN), rows)
    gone = gone[was_cleaned | (abs(written[gone, k.VALUE] - curve.base) < 1e-5)]
    same = abs(k.evaluate(now, written[gone, k.FRAME]) - written[gone, k.VALUE]) < VISIBLE * curve.channel.travel
    own = k.merge(restored, added, covered, curve.own[written[gone[same], SPAN].astype(np.intp)])
    # A key that was set beside a line leans on the line's last key, or its first. Without it the curve would change.
    leaned_on = (np.append(is_new[1:], False) | np.insert(is_new[:-1], 0, False)) & ~is_new & (roles != OWN)
    if leaned_on.any():
        props = unmarked(now[leaned_on])
        props = props[abs(k.evaluate(own, props[:, k.FRAME]) - props[:, k.VALUE]) > SAME_VALUE * curve.channel.travel]
        props[:, k.KEY_TYPE] = k.KEYFRAME
        own = k.merge(own, props)
    return own


def _keyed_over(now: Floats, compared: Comparison) -> Mask:
    """Which keys got a value of their own, rather than being swept up with the speech beside them, as by Smooth."""
    if not len(compared.expected):
        return np.zeros(len(now), bool)
    changed = (compared.rows >= 0) & (abs(now[:, k.VALUE] - compared.expected[compared.rows, k.VALUE]) > 1e-5)
    spoken = (compared.lines >= 0) & (compared.rows >= 0)
    swept = np.convolve(changed & spoken, [1, 0, 1])[1:-1] > 0
    return np.asarray(changed & ~swept & (2 * (changed & spoken).sum() <= spoken.sum()))


def _restored(originals: Floats, written: Floats, now: Floats, moves: Mapping[int, Move]) -> Floats:
    """Own keys get back the handles that had to be fixed, unless the artist has shaped them since."""
    result = unmarked(now)
    for scale in {1.0, *(round(move.scale, 6) for move in moves.values())}:
        expected, original = (_put_on(keys, now, scale) for keys in (written, originals))
        slack = 1e-4 + 8 * np.spacing(abs(now[:, :1]).astype(np.float32))
        same = (abs(expected[:, k.HANDLES] - now[:, k.HANDLES]) <= slack).all(axis=1)
        # A script that sets only `co` leaves the handles behind, and Blender then turns one to line up with the other.
        stayed = (abs(written[:, k.HANDLES] - now[:, k.HANDLES]) <= slack).reshape(-1, 2, 2).all(axis=2)
        same |= (now[:, k.POINT] != written[:, k.POINT]).any(axis=1) & stayed.any(axis=1)
        same &= (written[:, k.HANDLE_TYPES] == now[:, k.HANDLE_TYPES]).all(axis=1)
        for columns in (k.HANDLES, k.HANDLE_TYPES):
            result[same, columns] = original[same, columns]
    for column in (k.INTERPOLATION, k.EASING, k.KEY_TYPE):
        result[:, column] = np.where(now[:, column] == written[:, column], originals[:, column], now[:, column])
    unused = ~np.isin(now[:, k.INTERPOLATION], (k.BACK, k.ELASTIC))
    result[unused, k.EASING_SETTINGS] = originals[unused, k.EASING_SETTINGS]
    return result


def _put_on(keys: Floats, places: Floats, scale: float) -> Floats:
    keys = k.retimed(keys, scale, places[:, k.FRAME] - scale * keys[:, k.FRAME])
    keys[:, k.VALUES] += (places[:, k.VALUE] - keys[:, k.VALUE])[:, None]
    return keys


def undermined_lines(curve: Curve, own: Floats, expected: Floats) -> set[int]:
    """The lines whose keys no longer have the same animation under them."""
    spoken = curve.written[:, LINE] >= 0
    if not spoken.any() or np.array_equal(own, curve.own):
        return set()
    before, after = (
        k.evaluate(keys, at[spoken, k.FRAME]) if len(keys) else curve.base
        for keys, at in ((curve.own, curve.written), (own, expected))
    )
    differs = np.abs(np.subtract(after, before)) > VISIBLE * curve.channel.travel
    return set() if curve.channel.stepped else set(curve.written[spoken][differs, LINE].astype(int).tolist())
