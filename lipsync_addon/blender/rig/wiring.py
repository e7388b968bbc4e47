"""Turns a mapping's targets into the controls that get keys, and how far each viseme moves each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import bpy
from bpy.types import Object

from ...core.messages import Message
from ...mapping import preset
from ...mapping.preset import Target
from . import drivers
from .control import Control
from .obstacles import obstacle_to
from .target_controls import TargetControls
from .vrm import MOUTH_EXPRESSIONS, Names, expressions_for

_LONGEST_DRIVER_CHAIN = 6


@dataclass(eq=False)
class Wire:
    """A control, and its distance from rest for each viseme or column at full weight."""

    control: Control
    stepped: bool = False
    optional: bool = False  # a jaw bone that the rig may well be moving by itself
    amounts: dict[str, float] = field(default_factory=dict)
    obstacle: Message | None = None
    keyed: bool = True  # not where a driver would overrule the keys
    source: "Wire | None" = None  # the wire that gets the keys instead
    idle: float | None = None  # where the artist leaves a control whose driver has a dead zone
    bound: tuple[str, ...] = ()

    def blocked_by(self) -> Message | None:
        wire = self
        for _ in range(_LONGEST_DRIVER_CHAIN + 1):
            if wire.obstacle or not wire.source:
                return wire.obstacle
            wire = wire.source
        return drivers.obstacle(self.control)  # drivers in a ring


def wire_up(
    pairs: Iterable[tuple[str, Target]],
    objects: Sequence[Object],
    controls: Sequence[Object],
    expressions: Names = MOUTH_EXPRESSIONS,
) -> list[Wire]:
    """A wire for each number that the targets move on `objects`. Drivers are followed to any of `controls`."""
    pairs = list(pairs)
    moves = TargetControls([target for _, target in pairs], [*controls, *objects])
    wires: dict[Control, Wire] = {}
    counted = set()
    for column, target in pairs:
        for control, amount in moves.of(target):
            stepped = target.kind in preset.STEPPED_KINDS
            wire = wires.setdefault(control, Wire(control, stepped, optional=target.kind == preset.JAW))
            # Objects that share a mesh reach the same shape key.
            if (mark := (control, column, replace(target, object=""))) not in counted:
                counted.add(mark)
                wire.amounts[column] = amount + (0 if stepped else wire.amounts.get(column, 0))
    mapped = set(wires)
    for wire in list(wires.values()):
        _follow(wire, wires, mapped, controls, _LONGEST_DRIVER_CHAIN)
    keyed = {control: wire.amounts for control, wire in wires.items() if wire.keyed}
    for control, keys, amounts in expressions_for(keyed, controls, expressions):
        wires[control] = Wire(control, wires[keys[0]].stepped, amounts=amounts, source=wires[keys[0]])
        for each in (control, *keys):
            wires[each].bound = wires[each].bound or tuple(key.data_path for key in keys)
    return list(wires.values())


def _follow(
    wire: Wire, wires: dict[Control, Wire], mapped: set[Control], objects: Sequence[Object], depth: int
) -> None:
    """Moves a driven wire's amounts to the control behind its driver, or says what is in the way."""
    control = wire.control
    wire.obstacle = obstacle_to(control)
    if not (curve := drivers.driver_of(control)):
        return
    wire.keyed = False
    inputs = drivers.inputs(curve, objects)
    # Teeth that copy the head's keys, say, need nothing more.
    if followed := [wires[source] for source in inputs if source in mapped and source != control]:
        wire.source = followed[0]
        return
    if wire.optional and not all(other.optional for other in wires.values()):
        return
    source = inputs[0] if len(inputs) == 1 and depth and not control.is_rotation else None
    if source and source != control and (settings := _settings(wire, curve, source)):
        idle, rest, values = settings
        wire.source = wires.setdefault(source, Wire(replace(source, rest=rest), wire.stepped, idle=idle))
        for column, value in values.items():
            amount = value - wire.source.control.rest
            wire.source.amounts[column] = max(amount, wire.source.amounts.get(column, 0.0), key=abs)
        _follow(wire.source, wires, mapped, objects, depth - 1)
    else:
        wire.obstacle = drivers.obstacle(control)


def _settings(wire: Wire, curve: bpy.types.FCurve, source: Control) -> tuple[float, float, dict[str, float]] | None:
    """The values of `source` at which the wire rests, starts to move and has each amount, if they can be solved."""
    try:
        respond = drivers.response(curve, wire.control)
        rest = drivers.setting_for(wire.control.rest, respond, source, source.rest)
        # Resting at the edge of a dead zone lets small weights show.
        edge = drivers.setting_for(wire.control.rest + 1e-6, respond, source, rest)
        values = {
            column: drivers.setting_for(wire.control.rest + amount, respond, source, rest)
            for column, amount in wire.amounts.items()
        }
    except ValueError:
        return None
    if all(value == rest for value in values.values()):
        return None
    return rest, edge if abs(edge - rest) > 1e-3 else rest, values
