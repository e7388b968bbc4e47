"""Turns a change into the exact keys of each Action. It raises for any obstacle, and changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import bpy
import numpy as np

from ...core.steps import Pause, Steps
from ...keys import keyframes as k
from ...keys.laying import lay
from ...keys.marks import unmarked
from ...keys.record import LINE, Baked, Curve, CurveName, Polish, Record, Spoken
from ...mapping.retarget import Address, Channel
from ...pipeline.bake import Change
from . import obstacles, points
from .actions import Layer, current_layer, layers, nla_layers, owners_of
from .ownership import Ownership
from .routing import Route, route


@dataclass
class Target:
    """What is written on one ID. It is held as a part and a role, since claiming it may put a copy in its place."""

    part: bpy.types.Object
    role: int
    route: Route
    current: Record | None = None
    strips: dict[int, Record] = field(default_factory=dict)  # by their place in `nla_layers`
    new_strips: list[tuple[Baked, str, Record]] = field(default_factory=list)  # with their blend modes
    unsure: list[bpy.types.Action] = field(default_factory=list)  # lose keys that may hold polish

    @property
    def records(self) -> list[Record]:
        return [*filter(None, [self.current]), *self.strips.values(), *(record for _, _, record in self.new_strips)]


class Preparation:
    def __init__(
        self,
        character: bpy.types.Object,
        parts: Mapping[bpy.types.ID, bpy.types.Object],
        recorded: Sequence[Layer],
        change: Change,
        nla: bool,
        unanimated: Callable[[Address], float],
    ) -> None:
        """`recorded` has the layer of each of the change's records. `unanimated` gives a property's own value."""
        self.parts, self.change, self.nla, self.unanimated = parts, change, nla, unanimated
        self.ownership = Ownership(character)
        self.before: dict[bpy.types.ID, dict[Layer, Record]] = defaultdict(dict)
        for layer, record in zip(recorded, change.records, strict=True):
            self.before[record.owner][layer] = record
        self.targets: dict[bpy.types.ID, Target] = {}
        self.homeless = list(change.returning)  # polish that is not laid

    def check(self, channels: Mapping[Address, Channel], frames: Sequence[float] = ()) -> None:
        """Finds each ID that changes, and where its new keys go."""
        named: dict[bpy.types.ID, dict[CurveName, Channel]] = defaultdict(dict)
        for address, channel in channels.items():
            named[address.owner][address[1:]] = channel
        for owner in dict.fromkeys([*named, *(owner for owner in self.before if self._losing(owner))]):
            part = self.parts[owner]
            role = owners_of(part).index(owner)
            self.ownership.check(part, role)
            obstacles.check_not_tweaking(owner, part)
            staying = {layer: self._staying(record) for layer, record in self.before[owner].items()}
            for layer in self._losing(owner):
                curves = self.before[owner][layer].curves
                changing = (
                    name
                    for name, curve in curves.items()
                    if len(curve.speech) > len(staying[layer].curves[name].speech)
                )
                obstacles.check_unlocked(layer, changing, part)
            way = route(owner, part, named[owner], staying, self.nla, frames) if named[owner] else Route({})
            if (current := current_layer(owner)) and (names := named[owner].keys() - way.blends.keys()):
                obstacles.check_unlocked(current, sorted(names), part)
                obstacles.check_plays(current, sorted(names), part)
            self.targets[owner] = Target(part, role, way)

    def prepare(self) -> Steps[None]:
        spoken = self.change.spoken
        channels = {each.address: each.channel for line in spoken for each in line.polish if each.address}
        channels |= {address: channel for line in spoken for address, (channel, _) in line.speech.items()}
        firsts = (next(iter(line.speech.values()))[1] for line in spoken if line.speech)
        self.check(channels, [frame for keys in firsts for frame in keys[[0, -1], k.FRAME]])
        for owner, target in self.targets.items():
            yield from self._prepare(owner, target)

    def _prepare(self, owner: bpy.types.ID, target: Target) -> Steps[None]:
        before, blends, losing = self.before[owner], target.route.blends, self._losing(owner)
        for layer in losing:
            if any(line.unsure and line.key in self.change.dropped for line in before[layer].lines):
                target.unsure.append(layer.action)
        for place, layer in enumerate(nla_layers(owner)):
            if layer in losing:
                target.strips[place] = yield from self._laid(self._staying(before[layer]), layer)

        bases = {
            name: curve.base
            for record in before.values()
            if not record.relative
            for name, curve in record.curves.items()
        }
        animated = {name for layer in layers(owner) for name in layer.curves}
        current = current_layer(owner)
        curves = current.curves if current else {}

        def blank(blend: str, name: CurveName, channel: Channel) -> Curve:
            if blend in ("ADD", "COMBINE"):
                return Curve(channel, 0.0 if blend == "ADD" else channel.rest, k.NONE)
            # While a curve plays, its property no longer shows the value that it had before.
            base = bases.get(name, channel.rest if name in animated else None)
            own = unmarked(points.read(curves[name])) if not blend and name in curves else k.NONE
            return Curve(channel, self.unanimated(Address(owner, *name)) if base is None else base, own)

        if (spoken := list(_going(self.change.spoken, owner, blends, ""))) or current in losing:
            record = self._staying(before[current]) if current in before else Record(owner=owner)
            target.current = yield from self._laid(record.adding(spoken, partial(blank, "")), current)
        for blend in sorted(set(blends.values())):
            for line in _going(self.change.spoken, owner, blends, blend):
                record = Record(relative=blend != "REPLACE", owner=owner).adding([line], partial(blank, blend))
                target.new_strips.append((line.line, blend, (yield from self._laid(record, None))))

    def _laid(self, record: Record, layer: Layer | None) -> Steps[Record]:
        keys, waiting = {line.key for line in record.lines}, []
        for polish in self.homeless if layer else ():
            address = polish.address
            if address and address.owner == record.owner and polish.line.key in keys and address[1:] in record.curves:
                record = replace(record, polish=(*record.polish, polish))
            else:
                waiting.append(polish)
        with points.solver(layer.curves if layer else {}) as solve:
            record, hidden = lay(record, solve)
        self.homeless = [*(waiting if layer else self.homeless), *hidden]
        yield Pause.BREATH
        # From here the speech is only stored, and in that form it takes half the memory.
        curves = {name: replace(curve, speech=curve.speech.astype("<f4")) for name, curve in record.curves.items()}
        return replace(record, curves=curves)

    def moves(self) -> bool:
        """Whether the new lines will be seen to move the mouth."""
        new = {line.line.key for line in self.change.spoken}
        for record in (record for target in self.targets.values() for record in target.records):
            numbers = [number for number, line in enumerate(record.lines) if line.key in new]
            of_mouth = (each for name, each in record.curves.items() if (record.owner, *name) not in self.change.face)
            for curve in of_mouth:
                values = curve.written[np.isin(curve.written[:, LINE], numbers), k.VALUE]
                if len(values) and np.ptp(values) > 1e-3 * curve.channel.travel:
                    return True
        return False

    def _losing(self, owner: bpy.types.ID) -> list[Layer]:
        dropped = self.change.dropped
        # A record whose keys were all deleted has no lines left, and goes too.
        return [
            layer
            for layer, record in self.before[owner].items()
            if not record.lines or any(line.key in dropped for line in record.lines)
        ]

    def _staying(self, record: Record) -> Record:
        return (
            record.without(self.change.dropped)
            if any(line.key in self.change.dropped for line in record.lines)
            else record
        )


def _going(
    spoken: Sequence[Spoken], owner: bpy.types.ID, blends: Mapping[CurveName, str], blend: str
) -> Iterable[Spoken]:
    """What each line has for the strips of one ID that blend in this way, or with no blend for its current Action."""

    def goes(address: Address | None) -> bool:
        return address is not None and blends.get(address[1:], "") == blend and address.owner == owner

    for line, speech, polish in spoken:
        own: tuple[Polish, ...] = tuple(each for each in polish if goes(each.address))
        if (keys := {address: each for address, each in speech.items() if goes(address)}) or own:
            yield Spoken(line, keys, own)
