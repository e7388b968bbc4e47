"""Turns changes into the exact keys of each Action. It raises for any obstacle, and changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.steps import Pause, Steps
from ...keys import keyframes as k
from ...keys.laying import lay
from ...keys.marks import unmarked
from ...keys.record import END_TIME, LINE, Baked, Curve, CurveName, Polish, Record, Spoken
from ...mapping.retarget import Address, Channel
from . import obstacles, points
from .actions import Layer, current_layer, layers, nla_layers, owners_of
from .ownership import Ownership
from .routing import Route, route

T = TypeVar("T")


@dataclass(eq=False)
class Target:
    """What is written on one ID, for all the characters that have controls there.

    It is written through its part, since claiming the ID may put a copy in its place.
    """

    owner: bpy.types.ID
    part: bpy.types.Object
    before: Mapping[Layer, Record]  # taken apart
    ownership: Ownership
    nla: bool
    unanimated: Callable[[Address], float]  # gives a property's own value
    dropped: set[str] = field(default_factory=set)
    spoken: list[Spoken] = field(default_factory=list)
    homeless: list[Polish] = field(default_factory=list)  # polish that is not laid
    # From `prepare`:
    route: Route = field(default_factory=lambda: Route({}))
    current: Record | None = None
    strips: dict[int, Record] = field(default_factory=dict)  # by their place in `nla_layers`
    leaving: dict[int, Sequence[Baked]] = field(default_factory=dict)  # the lines that those held
    new_strips: list[tuple[Baked, str, Record]] = field(default_factory=list)  # with their blend modes

    def __post_init__(self) -> None:
        self.role = owners_of(self.part).index(self.owner)

    @property
    def records(self) -> list[Record]:
        return [*filter(None, [self.current]), *self.strips.values(), *(record for _, _, record in self.new_strips)]

    @property
    def losing(self) -> list[Layer]:
        """A record whose keys were all deleted has no lines left, and goes too."""
        return [layer for layer, record in self.before.items() if not record.lines or self._loses_lines(record)]

    @property
    def unsure(self) -> list[bpy.types.Action]:
        """The Actions that lose keys which may hold polish."""
        lines = ((layer.action, line) for layer, record in self.before.items() for line in record.lines)
        return [action for action, line in lines if line.unsure and line.key in self.dropped]

    def check(self, channels: Mapping[CurveName, Channel], frames: Sequence[float] = ()) -> None:
        """Finds where the new keys go."""
        owner, part = self.owner, self.part
        self.ownership.check(part, self.role)
        obstacles.check_not_tweaking(owner, part)
        staying = {layer: self._staying(record) for layer, record in self.before.items()}
        for layer in self.losing:
            old, new = self.before[layer].curves, staying[layer].curves
            obstacles.check_unlocked(
                layer, (name for name in old if len(old[name].speech) > len(new[name].speech)), part
            )
        if channels:
            self.route = route(owner, part, channels, staying, self.nla, frames)
        if (current := current_layer(owner)) and (names := sorted(channels.keys() - self.route.blends.keys())):
            obstacles.check_unlocked(current, names, part)
            obstacles.check_plays(current, names, part)

    def prepare(self) -> Steps[None]:
        owner, before, losing = self.owner, self.before, self.losing
        channels = {each.address[1:]: each.channel for line in self.spoken for each in line.polish if each.address}
        channels |= {address[1:]: channel for line in self.spoken for address, (channel, _) in line.speech.items()}
        firsts = (next(iter(line.speech.values()))[1] for line in self.spoken if line.speech)
        self.check(channels, [frame for keys in firsts for frame in keys[[0, -1], k.FRAME]])
        for place, layer in enumerate(nla_layers(owner)):
            if layer in losing:
                self.leaving[place] = before[layer].lines
                self.strips[place] = yield from self._laid(self._staying(before[layer]), layer)

        absolute = (record for record in before.values() if not record.relative)
        bases = {name: curve.base for record in absolute for name, curve in record.curves.items()}
        animated = {name for layer in layers(owner) for name in layer.curves}
        current, blends = current_layer(owner), self.route.blends
        curves = current.curves if current else {}

        def blank(blend: str, name: CurveName, channel: Channel) -> Curve:
            if blend in ("ADD", "COMBINE"):
                return Curve(channel, 0.0 if blend == "ADD" else channel.rest, k.NONE)
            # While a curve plays, its property no longer shows the value that it had before.
            base = bases.get(name, channel.rest if name in animated else None)
            own = unmarked(points.read(curves[name])) if not blend and name in curves else k.NONE
            return Curve(channel, self.unanimated(Address(owner, *name)) if base is None else base, own)

        # What each line has for the strips that blend in each way, or with no blend for the current Action.
        parts = [split(line, lambda address: blends.get(address[1:], "")) for line in self.spoken]
        if (spoken := [line[""] for line in parts if "" in line]) or current in losing:
            record = self._staying(before[current]) if current and current in before else Record(owner=owner)
            self.current = yield from self._laid(record.adding(spoken, partial(blank, "")), current)
        for blend in sorted(set(blends.values())):
            for lines in _by_strip([line[blend] for line in parts if blend in line]):
                record = Record(relative=blend != "REPLACE", owner=owner).adding(lines, partial(blank, blend))
                self.new_strips.append((record.lines[0], blend, (yield from self._laid(record, None))))

    def moves(self, lines: Iterable[Spoken]) -> bool:
        """Whether these new lines will be seen to move any of the curves that they name."""
        new = {line.line.key: line for line in lines}
        for record in self.records:
            numbers = [number for number, line in enumerate(record.lines) if line.key in new]
            for name in {address[1:] for number in numbers for address in new[record.lines[number].key].speech}:
                if curve := record.curves.get(name):
                    values = curve.written[np.isin(curve.written[:, LINE], numbers), k.VALUE]
                    if len(values) and np.ptp(values) > 1e-3 * curve.channel.travel:
                        return True
        return False

    def _laid(self, record: Record, layer: Layer | None) -> Steps[Record]:
        keys = {line.key for line in record.lines} if layer else set()
        back = [each for each in self.homeless if each.line.key in keys and each.address[1:] in record.curves]  # type: ignore[index]
        with points.solver(layer.curves if layer else {}) as solve:
            record, hidden = lay(replace(record, polish=(*record.polish, *back)), solve)
        self.homeless = [*(each for each in self.homeless if each not in back), *hidden]
        yield Pause.BREATH
        # From here the speech is only stored, and in that form it takes half the memory.
        curves = {name: replace(curve, speech=curve.speech.astype("<f4")) for name, curve in record.curves.items()}
        return replace(record, curves=curves)

    def _loses_lines(self, record: Record) -> bool:
        return any(line.key in self.dropped for line in record.lines)

    def _staying(self, record: Record) -> Record:
        return record.without(self.dropped) if self._loses_lines(record) else record


def _by_strip(lines: Sequence[Spoken]) -> list[list[Spoken]]:
    """Each line has an NLA strip, but polished ones that overlap share one: a pose would cover the other's speech."""
    overlapping, end = list[list[Spoken]](), -np.inf
    for frames, line in sorted(zip(map(_frames, lines), lines, strict=True), key=lambda each: each[0].min()):
        if frames.min() > end:
            overlapping.append([])
        overlapping[-1].append(line)
        end = max(end, frames.max())
    return [
        strip
        for some in overlapping
        for strip in ([some] if any(line.polish for line in some) else [[line] for line in some])
    ]


def _frames(spoken: Spoken) -> Floats:
    """Those on which its speech and its polish begin and end."""
    times = (np.append(each.poses[:, k.FRAME], each.stretches[:, :, END_TIME]) for each in spoken.polish)
    ends = (keys[[0, -1], k.FRAME] for _, keys in spoken.speech.values())
    return np.concatenate([*ends, *map(spoken.line.frames_at, times)]).round()


def split(line: Spoken, kind_of: Callable[[Address], T]) -> dict[T, Spoken]:
    """The line's speech and polish, by the kind of their addresses."""
    speech: dict[T, dict[Address, Any]] = defaultdict(dict)
    polish: dict[T, list[Polish]] = defaultdict(list)
    for address, keys in line.speech.items():
        speech[kind_of(address)][address] = keys
    for each in line.polish:
        if each.address:
            polish[kind_of(each.address)].append(each)
    return {kind: Spoken(line.line, speech[kind], tuple(polish[kind])) for kind in [*speech, *polish]}
