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
from ..pipeline.report import without_a_word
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
    if takes.played.issuperset(map(takes.take_of, takes.digests)):
        return list(orders)
    lines = [line for line in _lines(orders, takes) if _is_new(line, takes)]
    for some in ([line for line in lines if line.casting.speakers], *([line] for line in lines)):
        with suppress(LipSyncError):  # the bake says so, if it needs the line
            yield from hearing.listen(some, fps_of(orders[0].scene))
    in_use = {takes.take_of(line.source.digest) for line in takes.strips if line.source.was_baked and not line.muted}
    for line in (line for line in lines if takes.take_of(line.source.digest) not in in_use):
        _inherit(line, takes.use(line.source.digest), undo)
    return _with_transcripts(orders)


def carry_over(
    orders: Sequence[Order], only: Sequence[Line], hearing: Hearing, takes: Takes, undo: ExitStack
) -> Steps[list[Order]]:
    """Has the bake move what waits to these lines or, given none, to any of the orders'."""
    yield from check_sources(only)
    plans = [Reading(order, Sources(takes=takes)).plan() for order in orders]
    polished, lines = _polished_takes(plans, takes), only or _lines(orders, takes)
    spoken = {line.name for plan in plans for group in plan.groups for line in group} | {line.name for line in only}
    locked = {line.name for plan in plans for line in plan.past if plan.is_locked(line)}
    waiting, replacements, names = {*polished, *takes.waiting}, defaultdict(list), []
    for line in lines:
        own = (digest for digest, ids in polished.items() if line.is_strip and line.id in ids)
        for digest in {*own, *takes.replaced_by(line, waiting)}:
            if line.name in spoken or takes.use(digest).cast:
                replacements[digest].append(line)
    # A new take that was added somewhere else is known by its words.
    sounds = [line for line in lines if line.name in spoken and line.source.is_sound]
    for digest in (each for each in reversed(takes.digests) if each in waiting):  # of two takes, the newer counts
        shares = {}
        for line in replacements.get(digest) or (sounds if only or digest in polished else ()):
            if carried := (yield from _carried(digest, line, hearing, takes)):
                shares[line] = carried.rereading.found.mean(), carried
        best = max(shares, key=lambda line: shares[line][0], default=None)
        if best and (shares[best][0] >= LEAST_FOUND or (digest in replacements and best.name in spoken)):
            if best.name in locked:
                raise LipSyncError("'{name}' is locked: unlock it first", name=best.name)
            _inherit(best, takes.use(digest), undo)
            line = _with_transcript(best)
            better = None if line is best else (yield from _carried(digest, line, hearing, takes))
            _move(digest, line, better or shares[best][1], hearing, takes)
            names.append(line.label)
    if names:
        hearing.notes.insert(0, Message("Carried over to {names}", names=listed(names)))
    elif not any(line.source.digest in takes.versions for line in hearing.fresh):
        raise LipSyncError("Nothing to carry over: no line here has replaced a take with polish or edits")
    return _with_transcripts(orders)


def _carried(digest: str, line: Line, hearing: Hearing, takes: Takes) -> Steps[CarriedDirections | None]:
    yield from hearing.listen([line], fps_of(home_of(line)))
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


def _polished_takes(plans: Iterable[Plan], takes: Takes) -> dict[str, set[str]]:
    """By digest, the strips whose polish is kept or about to be, since they have another take now."""
    found = defaultdict(set)
    for plan in plans:
        for old in (*(each.line for each in plan.shot.kept), *(plan.baked[key] for key in polished_lines(plan))):
            is_kept = old.key not in plan.baked or old.key in plan.gone
            replacements = [line for line in plan.shot.lines if line.id == old.id and line.can_be_read]
            plays = any(takes.take_of(line.source.digest) == takes.take_of(old.digest) for line in replacements)
            if not plays and (is_kept or old.key in plan.matches):
                found[old.digest].add(old.id)
    return found


def _lines(orders: Sequence[Order], takes: Takes) -> list[Line]:
    """Those that may be spoken, and whose files are there. No other file is read: it may be a whole film."""
    # The voices of a strip have their characters from its sound, so a new one has no speaker at all.
    uses = (takes.use(digest) for digest in takes.digests if takes.take_of(digest) not in takes.played)
    longest = max((LONGEST_RATIO * (use.end - use.start) for use in uses if use.cast), default=0)
    lines = [line for order in orders for line in order.lines or ()]
    for scene in dict.fromkeys(order.scene for order in orders if order.lines is None):
        lines += (
            line for line in strip_lines(scene) if line.id or line.casting.speakers or line.end - line.start < longest
        )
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
    inherited = transcript_in(sound_of(line).lipsync_transcript) if is_lacking else {}
    return line.read_with(**inherited) if inherited else line
