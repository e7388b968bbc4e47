"""Gives the teeth and the tongue the polish of the same shape on the head."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..mapping.retarget import Address
from . import keyframes as k
from .record import LINE, Curve, CurveName, Record
from .take_apart import has_written_keys


def share_polish(records: Sequence[Record]) -> tuple[list[Record], set[str]]:
    """The records, which are taken apart, with their polish shared. Also the lines whose keys do not show it yet.

    A shape that has not been touched follows the same shape on a larger part, if the two were alike when baked.
    """
    edited: dict[tuple[object, ...], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: -len(record.curves)):
        for name, curve in record.curves.items():
            if name[0].startswith("key_blocks[") and not has_written_keys(curve):
                edited[name, *(line.key for line in record.lines)].append(record)
    shared, behind = [], set[str]()
    for record in records:
        for name, curve in record.curves.items() if edited else ():
            leaders = edited.get((name, *(line.key for line in record.lines)), ()) if has_written_keys(curve) else ()
            for leader in leaders:
                if len(leader.curves) >= len(record.curves) and _were_alike(leader.curves[name], curve):
                    record, lines = _following(record, leader, name)
                    behind |= lines
                    break
        shared.append(record)
    return shared, behind


def _were_alike(first: Curve, second: Curve) -> bool:
    one, other = (each.written[each.written[:, LINE] >= 0, : k.INTERPOLATION + 1] for each in (first, second))
    return one.shape == other.shape and np.allclose(one, other, atol=1e-5)


def _following(record: Record, leader: Record, name: CurveName) -> tuple[Record, set[str]]:
    lines, address = {line.key: line for line in record.lines if line.shares_polish}, Address(record.owner, *name)
    led = (each for each in leader.polish if each.address and each.address[1:] == name and each.line.key in lines)
    new = {each.line.key: replace(each, address=address, line=lines[each.line.key]) for each in led}
    old = {each.line.key: each for each in record.polish if each.address == address and each.line.key in lines}
    same = {
        key
        for key in new.keys() & old.keys()
        if np.array_equal(new[key].poses[:, : k.INTERPOLATION + 1], old[key].poses[:, : k.INTERPOLATION + 1])
        and np.array_equal(new[key].stretches, old[key].stretches)
    }
    others = (each for each in record.polish if each not in old.values())
    return replace(record, polish=(*others, *new.values())), {*new, *old} - same
