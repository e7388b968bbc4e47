"""Leaves a line off the parts whose own keys say it already, as a copy of a bake does that no record explains."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ..core.arrays import Floats
from ..core.messages import Message
from ..keys.unrecorded import is_said_already
from .line import Line
from .performing import Speech
from .plan import Plan
from .report import Report


def without_repeats(plan: Plan, speech: Mapping[Line, Speech], report: Report) -> dict[Line, Speech]:
    result = dict(speech)
    for line, keys in speech.items():
        parts: dict[Any, list[tuple[Floats, Floats]]] = defaultdict(list)
        for address, (_, spoken) in keys.items():
            parts[address.owner].append((spoken, plan.own_curves.keys(address)))
        if said := {owner for owner, curves in parts.items() if is_said_already(curves)}:
            result[line] = {address: each for address, each in keys.items() if address.owner not in said}
            report.notes.append(
                Message(
                    "'{name}' has keys that already say {line}, so they were kept. Delete them to bake it anew",
                    name=plan.shot.name,
                    line=line.label,
                )
            )
    return result
