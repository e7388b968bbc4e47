"""Turns what the pipeline says is to change into keys: all are checked and prepared before any is written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..core.messages import Message
from ..core.settings import AUTO
from ..core.steps import Steps
from ..keys.record import Polish, Record
from ..pipeline.bake import Change
from ..pipeline.plan import Plan
from ..pipeline.report import kept_polish
from ..pipeline.shot import NATURAL_COLUMNS, USUAL_COLUMNS
from .keys.actions import Layer
from .keys.offsets import update_constraints
from .keys.ownership import Ownership
from .keys.preparing import Target, split
from .keys.writer import Writer
from .rig.edit.store import store_mapping
from .scene.reading import Reading


class Edit(NamedTuple):
    """One character's change, ready to be written."""

    reading: Reading
    change: Change
    targets: list[Target]


def _targets(reading: Reading, change: Change, named: Iterable[Any], shared: dict[Any, Target]) -> dict[Any, Target]:
    """By their owners, those that are named and those that lose lines. Other characters' may be among them."""
    before: dict[Any, dict[Layer, Record]] = defaultdict(dict)
    for layer, record in zip(reading.layers, change.records, strict=True):
        before[record.owner][layer] = record
    ownership, nla, found = Ownership(reading.order.character), reading.order.settings.nla, {}
    for owner in (named := dict.fromkeys(named)) | before:
        part = reading.parts[owner]
        own = Target(owner, part, before[owner], ownership, nla, reading.sliders.value, set(change.dropped))
        if owner in named or own.losing:
            found[owner] = shared.setdefault((owner, part), own)
            found[owner].dropped |= change.dropped
    return found


def prepare(readings: Sequence[Reading], changes: Sequence[Change]) -> Steps[list[Edit]]:
    shared: dict[Any, Target] = {}
    edits = []
    for reading, change in zip(readings, changes, strict=True):
        parts = [part for line in change.spoken for part in split(line, lambda address: address.owner).items()]
        targets = _targets(reading, change, (owner for owner, _ in parts), shared)
        for owner, part in parts:
            targets[owner].spoken.append(part)
        for polish in change.returning:
            target = polish.address and targets.get(polish.address.owner)
            (target.homeless if target else change.kept).append(polish)
        spoken = {address for line in change.spoken for address in line.speech}
        reading.controls.prepare(spoken, reading.own_curves(change.records))
        edits.append(Edit(reading, change, list(targets.values())))
    for target in shared.values():
        yield from target.prepare()
    return edits


def check(reading: Reading, plan: Plan) -> None:
    """Raises what would stop the bake of a sound, whose columns are known before it is heard."""
    if plan.redone and plan.on_board:
        reading.board_sliders(with_face=False)
    elif any(line.source.is_sound for group in plan.redone for line in group):
        is_natural = plan.shot.settings.motion.algorithm in (AUTO, "natural")
        channels = reading.rig(NATURAL_COLUMNS if is_natural else USUAL_COLUMNS).keyed()
        change = Change(plan.records, plan.dropped)
        for owner, target in _targets(reading, change, (address.owner for address in channels), {}).items():
            target.check({address[1:]: channel for address, channel in channels.items() if address.owner == owner})


def write(edits: Sequence[Edit], is_clear: bool) -> Steps[list[Message]]:
    """All is packed first, while the owners of the curves are still there. A shared target is written once."""
    notes, states, written = list[Message](), [], set[Target]()
    lines = [_own_lines(edit.reading, edit.change) for edit in edits]
    everyones = set[str]().union(*lines)
    for (reading, change, targets), own_lines in zip(edits, lines, strict=True):
        hidden = (each for target in targets for each in target.homeless)
        homeless = [each for each in hidden if each.line.key in own_lines or each.line.key not in everyones]
        states.append(_packed_state(reading, change, targets, homeless, notes))
    for edit, packed in zip(edits, states, strict=True):
        if packed:
            edit.reading.state.release_actions()
    for reading, _, targets in edits:
        if own := [target for target in targets if target not in written]:
            writer = Writer(reading.order.character, own[0].ownership)
            writer.put_aside(action for target in own if not is_clear for action in target.unsure)
            yield from writer.write(own)
            written.update(own)
            notes += writer.notes
    for edit, packed in zip(edits, states, strict=True):
        if packed:
            edit.reading.state.save(packed, from_strips=any(line.line.is_strip for line in edit.change.spoken))
        if edit.targets or is_clear:
            notes += _update_additions(edit, is_clear)
    return notes


def _update_additions(edit: Edit, is_clear: bool) -> list[Message]:
    """The constraints and the board, which are there for as long as they have keys."""
    reading, board = edit.reading, edit.reading.controls
    for part in dict.fromkeys(reading.parts.values()):
        if part.pose and not part.library and part != board.obj:
            update_constraints(part)
    has_polish = any(each.address and each.address.owner == board.obj for each in reading.state.kept)
    return board.update(is_clear or any(target.part == board.obj for target in edit.targets), has_polish)


def _own_lines(reading: Reading, change: Change) -> set[str]:
    old = {line.key for record in change.records for line in record.lines}.difference(reading.shot.foreign)
    return old | {line.line.key for line in change.spoken}


def _packed_state(
    reading: Reading, change: Change, targets: Sequence[Target], homeless: Sequence[Polish], notes: list[Message]
) -> dict[str, Any]:
    """Empty if nothing changes."""
    order, state, shot = reading.order, reading.state, reading.shot
    new, kept = [line.line for line in change.spoken], [*change.kept, *homeless]
    if not (targets or reading.strays) and change.claimed <= set(shot.known) and len(kept) == len(state.kept):
        return {}
    if hidden := {each.line.name for each in homeless} - {each.line.name for each in state.kept}:
        notes.append(kept_polish(sorted(hidden)))
    if not order.settings.nla and any(target.new_strips for target in targets):
        notes.append(Message("The keys of '{name}' are on an NLA track, to fit its other tracks", name=shot.name))
    if new and reading.followed:
        store_mapping(order.character, reading.followed)
        notes.append(Message("The mapping of '{name}' has followed the targets that were renamed", name=shot.name))
    state.kept = kept
    state.note(record for target in targets for record in target.records)
    staying = {line.key for record in change.records for line in record.lines} - change.dropped
    known = ({*shot.known, *change.claimed} & staying) | {line.key for line in new}
    return state.packed(known, reading.mapping if new and not order.settings.preset else None)
