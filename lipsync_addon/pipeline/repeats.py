"""Finds the artist's own keys that say a line, as a copy of a bake does that no record explains."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from ..core.arrays import Floats
from ..core.messages import Message
from ..keys import keyframes as k
from ..keys.record import LINE
from ..keys.unrecorded import is_said_already
from ..mapping.face import offsets
from ..mapping.retarget import Address
from .line import Line
from .plan import Plan
from .report import Report
from .thinning import Speech


def without_repeats(plan: Plan, speech: Mapping[Line, Speech], report: Report) -> dict[Line, Speech]:
    result = dict(speech)
    for line, keys in speech.items():
        parts: dict[Any, list[tuple[Floats, Floats]]] = defaultdict(list)
        for address, (_, spoken) in keys.items():
            parts[_part(address)].append((spoken, _own_keys(plan, address)))
        if said := {part for part, curves in parts.items() if is_said_already(curves)}:
            result[line] = {address: each for address, each in keys.items() if _part(address) not in said}
            report.notes.append(
                Message(
                    "'{name}' has keys that already say {line}, so they were kept. Delete them to bake it anew",
                    name=plan.shot.name,
                    line=line.label,
                )
            )
    return result


def left_speaking(plan: Plan, leaving: Collection[str]) -> list[Message]:
    """A note for each of these baked lines that is still said in its place, as after Bake Action over its NLA track."""
    names = []
    for record in plan.records:
        for number, line in ((number, line) for number, line in enumerate(record.lines) if line.key in leaving):
            curves = [
                (k.retimed(keys, 1, record.slid), _own_keys(plan, Address(record.owner, *name)))
                for name, curve in record.curves.items()
                if len(keys := curve.speech[curve.speech[:, LINE] == number]) and math.isfinite(record.slid)
            ]
            names += [line.name] * is_said_already(curves)
    return [
        Message(
            "Keys of yours on '{name}' still say {line} where it was, and were kept", name=plan.shot.name, line=name
        )
        for name in dict.fromkeys(names)
    ]


def _part(address: Address) -> tuple[Any, bool]:
    return address.owner, bool(offsets.beneath(address))


def _own_keys(plan: Plan, address: Address) -> Floats:
    """Visual keying puts what a constraint adds into the keys of its bone."""
    return max(map(plan.own_curves.keys, (address, *offsets.beneath(address))), key=len)
