"""The bake in Blender: read the scene, let the pipeline say what changes, and write that."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

import bpy

from ..core.edits.cues import overlapping
from ..core.messages import LipSyncError, Message
from ..core.mouth.movements import JAW_OPEN, ROUND
from ..core.settings import Settings
from ..core.steps import Pause, Steps, finish
from ..keys import keyframes as k
from ..mapping.phone_rows import still
from ..pipeline import bake as pipeline
from ..pipeline.line import Line
from ..pipeline.load_takes import Hearing
from ..pipeline.plan import Plan
from ..pipeline.repeats import left_speaking
from ..pipeline.report import Report, left_locked
from ..pipeline.shot import NATURAL_COLUMNS
from ..upgrade import keys1, migration
from . import new_takes
from .audio.analysis import hearing_of
from .board.armature import make_ready
from .changes import check, prepare, write
from .keys import records
from .keys.mouth_check import Motion, check_mouth_moves
from .keys.writer import save_records
from .rig import end_preview
from .rig.character import board_of, hierarchy_read_once
from .rig.edit.store import stored_text
from .scene import measure_strips
from .scene.reading import Order, Reading, Sources
from .scene.strips import strip_lines
from .storage.takes import Takes

MOST_FOLLOWED_CUES = 1500  # about two minutes of speech, which is baked in under a second
NOT_FOLLOWED = Message("Click Bake Lip Sync to see this edit on the mouth")


def plans_of(orders: Sequence[Order]) -> list[Plan]:
    """For looking only: it changes nothing, so a panel may call it."""
    sources = Sources()
    with hierarchy_read_once():
        return [Reading(order, sources, skim=True).plan() for order in orders]


def bake(
    orders: Sequence[Order], afresh: bool = False, redo: bool = False, carry_to: Sequence[Line] | None = None
) -> Steps[Report]:
    """Bakes every order or, on any failure, none.

    With `afresh` the picked lines lose their polish. With `redo` no line counts as up to date. The lines in
    `carry_to`, or all if it is empty, get the polish and edits of the takes that they have replaced.
    """
    scenes, is_dialogue = {order.scene for order in orders}, not all(order.lines for order in orders)
    strips = (
        line for scene in scenes for line in strip_lines(scene) if line.id or (is_dialogue and line.casting.speakers)
    )
    yield from measure_strips.measure([*(line for order in orders for line in order.lines or ()), *strips])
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
        report = yield from _carry_out(plans, hearing)
        undo.pop_all()
    return report


def follow(orders: Sequence[Order], is_edited: Callable[[Line], bool]) -> Steps[Report]:
    """Bakes again those edited lines that are baked already, if that is quick: it analyses nothing."""
    sources, readings = _read(orders)
    plans, notes = {}, []
    for reading in readings:
        plan = reading.plan()
        if locked := [line.label for line in plan.past if plan.is_locked(line) and is_edited(line)]:
            notes.append(left_locked(locked))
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
    report = yield from _carry_out(plans, hearing_of(sources.takes))
    report.notes += notes
    return report


def _carry_out(plans: dict[Plan, Reading], hearing: Hearing) -> Steps[Report]:
    try:
        return (yield from _bake_and_write(plans, hearing))
    finally:
        for reading in plans.values():
            reading.controls.abandon()


def _bake_and_write(plans: dict[Plan, Reading], hearing: Hearing) -> Steps[Report]:
    readings = list(plans.values())
    changes, report = yield from pipeline.bake(list(plans), hearing, lambda plan: check(plans[plan], plan))
    edits = yield from prepare(readings, changes)
    for reading, change, targets in edits:
        if any(line.speech for line in change.mouths) and not any(target.moves(change.mouths) for target in targets):
            raise LipSyncError(
                "The mouth of '{name}' would not move: it is held at its limits, or a locked line plays there",
                name=reading.shot.name,
            )
        scene, character, settings, _ = reading.order
        were_chosen = bool(settings.preset or stored_text(character))
        report.notes += check_mouth_moves(scene, character, _motion(reading, change), were_chosen)

    sources = readings[0].sources if readings else Sources()
    sources.takes.store(hearing.fresh)
    sources.takes.store_uses(line for plan in plans for group in plan.redone for line in group if line.can_be_read)
    measure_strips.keep(line for plan in plans for group in plan.redone for line in group)
    sources.keep_ids({line.line.id for change in changes for line in change.spoken})
    report.notes += yield from write(edits, is_clear=False)
    return report


def _motion(reading: Reading, change: pipeline.Change) -> list[Motion]:
    """What the rig's own controls are to do. A board that is there already has been checked."""
    if not reading.controls.obj:
        keyed = (each for line in change.mouths for each in line.speech.items())
        return [(address, channel, keys[:, k.VALUE]) for address, (channel, keys) in keyed]
    if not reading.controls.is_new:
        return []
    posed = reading.rig(NATURAL_COLUMNS).channels(still("aa", "ou", JAW_OPEN, ROUND))
    return [(address, *each) for address, each in posed.items()]


def clear(characters: Sequence[tuple[bpy.types.Scene, bpy.types.Object]]) -> tuple[int, list[Message]]:
    """Takes out all that was baked on the characters and is not locked. Returns how many lines, and any notes."""
    _, readings = _read([Order(scene, character, Settings()) for scene, character in characters])
    plans = [reading.plan() for reading in readings]
    changes = list(map(pipeline.clear, plans))
    notes = [note for plan, change in zip(plans, changes, strict=True) for note in left_speaking(plan, change.dropped)]
    notes += finish(write(finish(prepare(readings, changes)), is_clear=True))
    if locked := [line.name for plan in plans for line in plan.baked.values() if line.locked]:
        notes.append(left_locked(locked))
    return sum(len(change.dropped) for change in changes), notes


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
    with hierarchy_read_once():
        for board in filter(None, (board_of(order.character) for order in orders)):
            make_ready(board)
        readings = [Reading(order, sources) for order in orders]
    for reading in readings:
        records.settle(reading.found)
        reading.shot = keys1.recognised(reading, reading.order.scene)
    return sources, readings
