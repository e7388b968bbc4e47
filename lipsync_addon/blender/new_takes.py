"""What a bake does first for a line whose file is new: recognise its take, or carry the earlier take's work over."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import bpy

from ..core.edits.carry_directions import CarriedDirections, carry_directions
from ..core.messages import LipSyncError, Message, listed
from ..core.same_take import LONGEST_RATIO
from ..core.steps import Steps, aside
from ..pipeline.line import Line
from ..pipeline.load_takes import Hearing, check_sources
from ..pipeline.plan import Plan
from ..pipeline.report import waiting_edits, without_a_word
from ..pipeline.status import polished_lines
from .scene.reading import Order, Reading, Sources
from .scene.sources import fps_of, home_of, sound_of
from .scene.speakers import transcript_in, voice_entry
from .scene.strips import strip_lines
from .storage.takes import Takes, Use

LEAST_FOUND = 0.6  # of a take's words, for a line that only they tie to it
MANY_CUES = 3000  # take a quarter of a second to align


def recognise(orders: Sequence[Order], hearing: Hearing, takes: Takes, undo: ExitStack) -> Steps[list[Order]]:
    """Hears the new files, if any take has lost its strip, so that the plan finds each line again."""
    lines = [line for line in _lines(orders) if _is_new(line, takes)]
    uses = [takes.use(digest) for digest in takes.digests if lines and takes.take_of(digest) not in takes.played]
    if not uses:
        return list(orders)
    # The voices of a strip have their characters from its sound, so a new one has no speaker at all.
    longest = max((LONGEST_RATIO * (use.end - use.start) for use in uses if use.cast), default=0)
    picked = {line for order in orders for line in order.lines or ()}
    spoken = [line for line in lines if line.casting.speakers or line in picked]
    for some in (spoken, *([line] for line in lines if line not in spoken and line.end - line.start <= longest)):
        with suppress(LipSyncError):  # the bake says so, if it needs the line
            yield from hearing.listen(some, fps_of(orders[0].scene))
    in_use = {takes.take_of(line.source.digest) for line in takes.strips if not line.muted and line.source.was_baked}
    for line in (line for line in lines if takes.take_of(line.source.digest) not in in_use):
        _inherit(line, takes.use(line.source.digest), undo)
    return _with_transcripts(orders)


def carry_over(
    orders: Sequence[Order], only: Sequence[Line], hearing: Hearing, takes: Takes, undo: ExitStack
) -> Steps[list[Order]]:
    """Has the bake move what waits to these lines or, given none, to any of the orders'."""
    plans = [Reading(order, Sources(takes=takes)).plan() for order in orders]
    spoken = {line.name for plan in plans for group in plan.groups for line in group} | {line.name for line in only}
    polished, lines = _polished_takes(plans, takes), only or _lines(orders)
    waiting = [*polished, *takes.waiting]
    heirs: dict[str, Line] = {}
    for line in sorted(lines, key=lambda line: line.name in spoken):
        replaced = takes.replaced_by(line, waiting)
        heirs |= {digest: line for digest in replaced if line.name in spoken or takes.use(digest).cast}
    heirs |= {digest: line for line in lines for digest, ids in polished.items() if line.is_strip and line.id in ids}
    for digest, line in heirs.items():
        _inherit(line, takes.use(digest), undo)
    # A strip that was deleted, and whose new take was added elsewhere, is known by its words.
    strays = [line for line in lines if line.name in spoken and line.source.is_sound]
    locked, names = {line.name for plan in plans for line in plan.past if plan.is_locked(line)}, []
    for digest in reversed(takes.digests):  # of two earlier takes, the newer counts
        if digest not in heirs and digest not in (waiting if only else polished):
            continue
        candidates = list(map(_with_transcript, [heirs[digest]] if digest in heirs else strays))
        yield from check_sources(candidates)
        yield from hearing.listen(candidates, fps_of(home_of(lines[0])) if lines else 0)
        found = []
        for line in candidates:
            if carried := (yield from _carried(digest, line, hearing, takes)):
                found.append((carried.rereading.found.mean(), line, carried))
        if found and ((best := max(found, key=lambda each: each[0]))[0] >= LEAST_FOUND or digest in heirs):
            _, line, carried = best
            if line.name in locked:
                raise LipSyncError("'{name}' is locked: unlock it first", name=line.name)
            _move(digest, line, carried, hearing, takes)
            names.append(line.label)
    if names:
        hearing.notes.insert(0, Message("Carried over to {names}", names=listed(names)))
    elif not any(line.source.digest in takes.versions for line in hearing.fresh):
        raise LipSyncError("Nothing to carry over: no line here has replaced a take with polish or edits")
    return _with_transcripts(orders)


def _carried(digest: str, line: Line, hearing: Hearing, takes: Takes) -> Steps[CarriedDirections | None]:
    stored, new = takes.stored(digest, line.source.voice), hearing.heard(line)
    if not (stored and stored[0].cues and new.cues) or takes.take_of(digest) == takes.take_of(line.source.digest):
        return None
    heard, directions = stored
    return (yield from aside(partial(carry_directions, directions, heard, new), is_slow=len(new.cues) > MANY_CUES))


def _move(digest: str, line: Line, carried: CarriedDirections, hearing: Hearing, takes: Takes) -> None:
    if takes.take_of(digest) in map(takes.take_of, takes.waiting):
        takes.direct(line, takes.directions(line).upon(carried.directions))
        hearing.notes += without_a_word(line, carried.rereading, carried.left, fps_of(home_of(line)))
        if carried.had_timing:
            hearing.notes.append(
                Message("Words and cues that you had only moved have the timing of {name} now", name=line.label)
            )
    takes.rereadings[digest] = line.source.digest, carried.rereading
    hearing.notes[:] = [note for note in hearing.notes if str(note) != str(waiting_edits([line.label]))]


def _polished_takes(plans: Iterable[Plan], takes: Takes) -> dict[str, set[str]]:
    """By digest, the strips whose polish is kept or about to be, since they have another take now."""
    found = defaultdict(set)
    for plan in plans:
        for old in (*(each.line for each in plan.shot.kept), *(plan.baked[key] for key in polished_lines(plan))):
            is_kept = old.key not in plan.baked or old.key in plan.gone
            heirs = [line for line in plan.shot.lines if line.id == old.id and line.can_be_read]
            plays = any(takes.take_of(line.source.digest) == takes.take_of(old.digest) for line in heirs)
            if not plays and (is_kept or old.key in plan.matches):
                found[old.digest].add(old.id)
    return found


def _lines(orders: Sequence[Order]) -> list[Line]:
    """Those that are heard, and whose files are there."""
    scenes = dict.fromkeys(order.scene for order in orders if order.lines is None)
    lines = [
        *(line for order in orders for line in order.lines or ()),
        *(line for scene in scenes for line in strip_lines(scene)),
    ]
    return [line for line in lines if not line.muted and not line.source.take and line.can_be_read]


def _is_new(line: Line, takes: Takes) -> bool:
    return line.source.is_sound and (not takes.knows(line) or (line.is_strip and not line.source.was_baked))


def _inherit(line: Line, use: Use, undo: ExitStack) -> None:
    """A sound that was just added gets the transcript and the voices' characters of the one before it."""
    sound = sound_of(line)
    if not sound or sound.library or sound.lipsync_baked:
        return
    data: Any = bpy.data
    if not sound.lipsync_transcript and use.transcript in data.texts:
        undo.callback(setattr, sound, "lipsync_transcript", None)
        sound.lipsync_transcript = data.texts[use.transcript]
    if not sound.lipsync_voices:
        undo.callback(sound.lipsync_voices.clear)
        for voice, character in use.cast:
            voice_entry(sound, voice).character = data.objects.get(character)


def _with_transcripts(orders: Sequence[Order]) -> list[Order]:
    return [order._replace(lines=order.lines and list(map(_with_transcript, order.lines))) for order in orders]


def _with_transcript(line: Line) -> Line:
    """Which its sound may have inherited since the line was read."""
    is_lacking = line.is_strip and not line.source.transcript and not line.source.was_baked
    return line.read_with(**transcript_in(sound_of(line).lipsync_transcript)) if is_lacking else line
