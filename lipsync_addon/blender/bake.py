"""The bake in Blender: read the scene, let the pipeline say what changes, and write that."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

import bpy

from ..core.edits.cues import overlapping
from ..core.messages import LipSyncError, Message, listed
from ..core.settings import AUTO, Settings
from ..core.steps import Pause, Steps, finish
from ..pipeline import bake as pipeline
from ..pipeline.bake import Change
from ..pipeline.line import Line
from ..pipeline.load_takes import Hearing
from ..pipeline.plan import Plan
from ..pipeline.report import Report, kept_polish
from ..pipeline.shot import NATURAL_COLUMNS, USUAL_COLUMNS
from ..upgrade import keys1, migration
from . import new_takes
from .audio.analysis import hearing_of
from .keys.mouth_check import check_mouth_moves
from .keys.preparing import Preparation
from .keys.writer import Writer, save_records
from .rig import end_preview
from .rig.edit.store import store_mapping, stored_text
from .scene import measure_strips
from .scene.reading import Order, Reading, Sources
from .scene.strips import strip_lines
from .storage.takes import Takes

__all__ = [
    "MOST_FOLLOWED_CUES",
    "NOT_FOLLOWED",
    "Report",
    "bake",
    "clear",
    "follow",
    "forget_kept_polish",
    "lock",
    "plans_of",
]

MOST_FOLLOWED_CUES = 1500  # about two minutes of speech, which is baked in under a second
NOT_FOLLOWED = Message("Click Bake Lip Sync to see this edit on the mouth")


def plans_of(orders: Sequence[Order]) -> list[Plan]:
    """For looking only: it changes nothing, so a panel may call it."""
    sources = Sources()
    return [Reading(order, sources).plan() for order in orders]


def bake(
    orders: Sequence[Order], afresh: bool = False, redo: bool = False, carry_to: Sequence[Line] | None = None
) -> Steps[Report]:
    """Bakes every order or, on any failure, none.

    With `afresh` the picked lines lose their polish. With `redo` no line counts as up to date. The lines in
    `carry_to`, or all if it is empty, get the polish and edits of the takes that they have replaced.
    """
    for order in orders:
        yield from measure_strips.measure(order.lines or ())
        yield from measure_strips.measure(
            line for line in strip_lines(order.scene) if line.id or (line.casting.speakers and not order.lines)
        )
    migration.migrate()
    hearing = hearing_of(takes := Takes())
    with ExitStack() as undo:
        orders = yield from new_takes.recognise(orders, hearing, takes, undo)
        if carry_to is not None:
            orders = yield from new_takes.carry_over(orders, carry_to, hearing, takes, undo)
        _, readings = _read(orders, takes)
        plans = {}
        for reading in readings:
            plans[reading.plan(afresh, redo)] = reading
            yield Pause.BREATH
        report = yield from _carry_out(plans, hearing, lambda first: bake(orders[first:], afresh, redo))
        undo.pop_all()
    return report


def follow(orders: Sequence[Order], is_edited: Callable[[Line], bool]) -> Steps[Report]:
    """Bakes again those edited lines that are baked already, if that is quick: it analyses nothing."""
    sources, readings = _read(orders)
    plans, notes = {}, []
    for reading in readings:
        plan = reading.plan()
        if locked := [line.label for line in plan.past if plan.is_locked(line) and is_edited(line)]:
            notes.append(Message("Left as it is, being locked: {names}", names=listed(locked)))
        plan.follow(is_edited)
        if plan.redone:
            plans[plan] = reading
    lines = [line for plan in plans for group in plan.redone for line in group]
    if not lines:
        return Report(notes=notes)
    cues = [len(overlapping(sources.takes.cues(line) or (), *line.heard)) for line in lines]
    is_unheard = any(line.warp is None or (line.source.is_sound and not sources.takes.heard(line)) for line in lines)
    if is_unheard or sum(cues) > MOST_FOLLOWED_CUES:
        return Report(notes=[NOT_FOLLOWED, *notes])
    rest = [reading.order for reading in plans.values()]
    report = yield from _carry_out(plans, hearing_of(sources.takes), lambda first: follow(rest[first:], is_edited))
    report.notes += notes
    return report


def _carry_out(plans: dict[Plan, Reading], hearing: Hearing, again: Callable[[int], Steps[Report]]) -> Steps[Report]:
    """`again` starts afresh from the plan of this number."""
    readings = list(plans.values())
    changes, report = yield from pipeline.bake(list(plans), hearing, lambda plan: _check(plans[plan], plan))
    preparations = []
    for reading, change in zip(readings, changes, strict=True):
        preparations.append(preparation := _preparation(reading, change))
        yield from preparation.prepare()
        if any(line.speech for line in change.mouths) and not preparation.moves():
            raise LipSyncError(
                "The mouth of '{name}' would not move: it is held at its limits, or a locked line plays there",
                name=reading.shot.name,
            )
        scene, character, settings, _ = reading.order
        were_chosen = bool(settings.preset or stored_text(character))
        report.notes += check_mouth_moves(scene, character, change.mouths, were_chosen)

    sources = readings[0].sources if readings else Sources()
    sources.takes.store(hearing.fresh)
    sources.takes.store_uses(line for plan in plans for group in plan.redone for line in group if line.can_be_read)
    measure_strips.keep(line for plan in plans for group in plan.redone for line in group)
    sources.keep_ids({line.line.id for change in changes for line in change.spoken})
    written: set[bpy.types.ID] = set()
    for number, (reading, preparation) in enumerate(zip(readings, preparations, strict=True)):
        if not written.isdisjoint(preparation.targets):
            # Two characters have controls in one place, so the second one's keys must be laid beside the first one's.
            report.notes += (yield from again(number)).notes
            break
        written.update(preparation.targets)
        report.notes += yield from _write(reading, preparation)
    return report


def clear(characters: Sequence[tuple[bpy.types.Scene, bpy.types.Object]]) -> tuple[int, list[Message]]:
    """Takes out all that was baked on the characters and is not locked. Returns how many lines, and any notes."""
    _, readings = _read([Order(scene, character, Settings()) for scene, character in characters])
    plans = [reading.plan() for reading in readings]
    preparations = [_preparation(reading, pipeline.clear(plan)) for reading, plan in zip(readings, plans, strict=True)]
    for preparation in preparations:
        finish(preparation.prepare())
        for target in preparation.targets.values():
            target.unsure.clear()  # Clear is there to drop keys
    notes = [note for pair in zip(readings, preparations, strict=True) for note in finish(_write(*pair))]
    if locked := [line.name for plan in plans for line in plan.baked.values() if line.locked]:
        notes.append(Message("Left as it is, being locked: {names}", names=listed(locked)))
    return sum(len(preparation.change.dropped) for preparation in preparations), notes


def lock(order: Order, name: str, locked: bool) -> None:
    """Locks or unlocks the baked line that the panel knows by this name."""
    _, (reading,) = _read([order])
    keys = reading.plan().keys_named(name)
    if not keys:
        raise LipSyncError("'{name}' is not baked yet", name=name)
    changed = {}
    for layer, record in zip(reading.layers, reading.shot.records, strict=True):
        if any(line.key in keys for line in record.lines):
            lines = tuple(replace(line, locked=locked) if line.key in keys else line for line in record.lines)
            changed[layer] = replace(record, lines=lines)
    save_records(order.character, reading.parts, changed)
    reading.sources.keep_ids({line.id for record in changed.values() for line in record.lines})


def forget_kept_polish(scene: bpy.types.Scene, character: bpy.types.Object) -> None:
    _, (reading,) = _read([Order(scene, character, Settings())])
    state = reading.state
    state.kept = []
    state.save(state.packed(reading.shot.known, None), from_strips=False)


def _read(orders: Sequence[Order], takes: Takes | None = None) -> tuple[Sources, list[Reading]]:
    end_preview()
    migration.migrate()
    sources = Sources("all", takes)
    readings = [Reading(order, sources) for order in orders]
    for reading in readings:
        reading.shot = keys1.recognised(reading, reading.order.scene)
    return sources, readings


def _preparation(reading: Reading, change: Change) -> Preparation:
    order = reading.order
    return Preparation(
        order.character, reading.parts, reading.layers, change, order.settings.nla, reading.state.unanimated
    )


def _check(reading: Reading, plan: Plan) -> None:
    """Raises what would stop the bake of a sound, whose columns are known before it is heard."""
    if any(line.source.is_sound for group in plan.redone for line in group):
        is_natural = plan.shot.settings.motion.algorithm in (AUTO, "natural")
        channels = reading.rig(NATURAL_COLUMNS if is_natural else USUAL_COLUMNS).keyed()
        _preparation(reading, Change(plan.records, plan.dropped)).check(channels)


def _write(reading: Reading, preparation: Preparation) -> Steps[list[Message]]:
    order, state, change = reading.order, reading.state, preparation.change
    targets, shot = list(preparation.targets.values()), reading.shot
    new = [line.line for line in change.spoken]
    kept = [*change.kept, *preparation.homeless]
    if not targets and change.claimed <= set(shot.known) and len(kept) == len(state.kept):
        return []
    writer = Writer(order.character, preparation.ownership)
    notes = writer.notes
    if hidden := {each.line.name for each in preparation.homeless} - {each.line.name for each in state.kept}:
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
    packed = state.packed(known, reading.mapping if new and not order.settings.preset else None)
    writer.put_aside(action for target in targets for action in target.unsure)
    yield from writer.write(targets)
    state.save(packed, from_strips=any(line.is_strip for line in new))
    return notes
