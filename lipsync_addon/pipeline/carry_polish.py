"""Carries polish from the lines that come out to those that go in, on the same sound."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.edits.rereading import Rereading
from ..keys import keyframes as k
from ..keys.record import END_REACH, END_SOUND, END_TIME, END_WHOLE, LINE, SOUND, Baked, Clock, Polish, Spoken
from ..mapping.retarget import Address
from .line import Line
from .listening_polish import leave_on_frames
from .match_strips import says_the_same
from .plan import Plan
from .shot import Shot
from .slider_memory import recalled

VISIBLE_CHANGE = 0.03  # of a channel's travel


class Carried(NamedTuple):
    placed: list[Polish]  # each with the line that it is now on
    kept: list[Polish]  # has no place
    newly_kept: list[str]  # the lines that lost polish to that
    changed: dict[str, list[int]]  # by line, the frames on which the speech under polish is another
    followed: list[str]  # the lines that have the polish of another file of their take
    wordless: list[tuple[Line, Polish]]  # what was to be carried over to a line, and found no word there
    set_aside: list[str]  # the lines whose polish waits for plain keys


def carry(plan: Plan, spoken: Mapping[Line, Spoken]) -> Carried:
    shot, discarded = plan.shot, {plan.past[line].key for line in plan.afresh if line in plan.past}
    result, moves, lifted = Carried([], [], [], {}, [], [], []), [], []
    leaving = plan.dropped - discarded
    astray = {old.key for line, old in plan.past.items() if plan.is_astray(line)}
    remembering = [plan.baked[key] for key in sorted(leaving) if plan.baked[key].sliders]
    returns = bool(remembering and spoken and plan.on_board)
    board = plan.character.board() if returns else shot.board
    slid = {old.key: record.slid for record in plan.records for old in record.lines}
    # The keys of an unsure line are put aside whole.
    found = [
        each for record in plan.records for each in record.polish if each.line.key in leaving and not each.line.unsure
    ]
    for each in recalled(found, remembering, board):
        if not (returns and each.is_from_sliders):
            staying, rest = leave_on_frames(
                each, math.inf if each.line.key in astray else slid[each.line.key], spoken.values()
            )
            result.placed.extend(staying)
            lifted += [rest] * bool(rest)
    lifted += [Polish(plan.baked[key]) for key in leaving if _is_nudge_left(plan, key)]
    earlier = [each for each in shot.kept if each.line.key not in discarded]
    by_take = defaultdict(list)
    for line in spoken:
        by_take[shot.version(line.source.digest).first].append(line)
    ids = {line.id for line in shot.lines} | set(shot.elsewhere)

    for is_lifted, polish in [*((True, each) for each in lifted), *((False, each) for each in earlier)]:
        old = polish.line
        pieces = (line for line in plan.matches.get(old.key, ()) if line in spoken)
        matches = [spoken[line].line for line in pieces if says_the_same(shot, old, line)]
        if old.key in plan.baked and old.key not in plan.dropped:
            matches = [plan.baked[old.key]]
        same = by_take[shot.version(old.digest).first]
        others = (spoken[line].line for line in same if _may_take(plan, polish, line, old.id in ids))
        is_reread = not matches and old.digest in shot.rereadings
        reread = by_take[shot.version(shot.rereadings[old.digest][0]).first] if is_reread else []
        placed, rest = list[Polish](), polish
        is_remembered = is_lifted and bool(old.sliders and polish.address and polish.address.owner == board)
        if polish.address is None:
            if matches or reread or any(others):
                continue
        elif is_remembered or (plan.character.has(polish.address) and not _is_for_plain_keys(plan, polish)):
            placed, rest = _given_to(shot, polish, chain(matches, others))
            moves += [(_on_version(shot, polish, each.line.digest).line, each) for each in placed if is_lifted]
            result.followed.extend(each.line.name for each in placed if _delay(shot, old, each.line.digest) is not None)
            if rest and reread:
                reread.sort(key=lambda line: line.id != old.id)
                moved, rest = _split_by_words(rest, shot.rereadings[old.digest][1])
                result.wordless.append((reread[0], rest))
                new = replace(spoken[reread[0]].line, digest=shot.rereadings[old.digest][0])
                # What hung on an end of the earlier take hangs on that of the new one.
                hung = abs(moved.poses[:, k.FRAME] - moved.poses[:, SOUND]) > 1e-3
                moved.poses[hung, SOUND] = moved.poses[hung, SOUND].clip(new.heard[0], new.heard[1] - 1e-3)
                more, unheard = _given_to(shot, replace(moved, line=new), (spoken[line].line for line in reread))
                placed += more
                result.kept.extend([unheard] * bool(unheard))
                result.newly_kept.extend([new.name] * bool(len(unheard.poses)))
        result.placed.extend(placed)
        if rest and (plan.on_board or not is_remembered):
            holder = matches[0] if matches else replace(old, nudge=_nudge(plan, old.key)) if is_lifted else old
            result.kept.append(replace(_on_version(shot, rest, holder.digest), line=holder))
            named = result.set_aside if _is_for_plain_keys(plan, polish) else result.newly_kept
            named.extend([holder.name] * (is_lifted and not reread))
    result.changed.update(_changed_under(plan, spoken, moves))
    return result


def _is_for_plain_keys(plan: Plan, polish: Polish) -> bool:
    """Its poses hold the speech, to which the sliders would add it again."""
    is_plain = polish.address and polish.address.owner != plan.shot.board and not polish.channel.stepped
    return bool(is_plain and plan.on_board)


def _nudge(plan: Plan, key: str) -> float:
    matches = plan.matches.get(key)
    return plan.nudge_of(matches[0]) if matches else plan.nudge_without_strip(key)


def _is_nudge_left(plan: Plan, key: str) -> bool:
    """Whether a line that was nudged has lost its strip, or its take."""
    is_replaced = not any(says_the_same(plan.shot, plan.baked[key], line) for line in plan.matches.get(key, ()))
    return (key in plan.gone or is_replaced) and bool(_nudge(plan, key))


def _delay(shot: Shot, old: Baked, digest: str) -> float | None:
    """Seconds by which this file plays the line's take later, if it is another file of that take."""
    then, now = shot.version(old.digest), shot.version(digest)
    return now.delay - then.delay if digest != old.digest and now.first == then.first else None


def _on_version(shot: Shot, polish: Polish, digest: str) -> Polish:
    """In the time of this file of its take. Its line is still keyed on the same frames."""
    old, delay = polish.line, _delay(shot, polish.line, digest)
    if delay is None:
        return polish
    clocks = tuple(Clock(since + delay, zero - delay * rate, rate) for since, zero, rate in old.clocks)
    return replace(polish.retimed(lambda times: times + delay), line=replace(old, digest=digest, clocks=clocks))


def _given_to(shot: Shot, polish: Polish, lines: Iterable[Baked]) -> tuple[list[Polish], Polish]:
    """What the lines take of it, the first first, and the rest."""
    placed, rest = [], polish
    for (digest, _), some in groupby(lines, lambda line: (line.digest, line.id)):
        more, rest = _shared_out(_on_version(shot, rest, digest), list(some))
        placed += more
        if not rest:
            break
    return placed, _on_version(shot, rest, polish.line.digest)


def _split_by_words(polish: Polish, rereading: Rereading) -> tuple[Polish, Polish]:
    """What has a word in the new reading, in the time of that, and the rest. A stretch goes with its poses."""
    poses, stretches = polish.poses, polish.stretches
    found = rereading.has_place(poses[:, SOUND])
    goes = polish.leads_to(poses[found, k.FRAME]) | rereading.has_place(stretches[:, :, END_SOUND].mean(axis=1))
    goes &= ~polish.leads_to(poses[~found, k.FRAME])
    moved = replace(polish, poses=poses[found], stretches=stretches[goes]).retimed(rereading.moved)
    # Each side has been stretched by an amount of its own, and a smooth key must stay smooth.
    old, new = poses[found], moved.poses
    for frame, value in ((k.LEFT_FRAME, k.LEFT_VALUE), (k.RIGHT_FRAME, k.RIGHT_VALUE)):
        scale = abs(new[:, frame] - new[:, k.FRAME]) / np.maximum(abs(old[:, frame] - old[:, k.FRAME]), 1e-9)
        new[:, value] = new[:, k.VALUE] + (old[:, value] - old[:, k.VALUE]) * np.where(k.is_aligned(old), scale, 1)
    return moved, replace(polish, poses=poses[~found], stretches=stretches[~goes])


def _may_take(plan: Plan, polish: Polish, line: Line, strip_lives: bool) -> bool:
    """Whether a line that is not its match may get polish: it is the strip come back, or now plays that sound."""
    past = plan.past.get(line)
    if past is None or past.digest != line.source.digest:
        return line.id == polish.line.id or (line.is_strip and polish.line.is_strip and not strip_lives)
    sounds = np.append(polish.poses[:, SOUND], polish.stretches[:, :, END_SOUND])
    return line.id == polish.line.id and line.is_strip and not _hears(past, sounds).all()


def _hears(line: Baked, sounds: Floats, slack: float = 0.0) -> Mask:
    return np.asarray((sounds >= line.heard[0] - slack / line.fps) & (sounds < line.heard[1] + slack / line.fps))


def _shared_out(polish: Polish, lines: Sequence[Baked]) -> tuple[list[Polish], Polish]:
    """Each part goes to the line that plays its sound. The rest is returned."""

    def takers(sounds: Floats) -> Indices:
        found = np.full(sounds.shape, -1)
        # A new frame rate moves a strip's ends by up to half a frame.
        for slack in (0.5, 0.0):
            for number, line in reversed(list(enumerate(lines))):
                found[_hears(line, sounds, slack)] = number
        return found

    poses, stretches = polish.poses, polish.stretches
    pose_lines, end_lines = takers(poses[:, SOUND]), takers(stretches[:, :, END_SOUND])
    leads_to_waiting = polish.leads_to(poses[pose_lines < 0, k.FRAME])
    origins = np.array([*(line.clocks[0].zero for line in lines), np.nan])[end_lines]
    is_whole = abs(origins[:, 0] - origins[:, 1]) < 1e-3
    placed, used = [], np.zeros(len(stretches), bool)
    for number, line in enumerate(lines):
        sounds = stretches[:, :, END_SOUND]
        touches = (end_lines == number).any(axis=1) | ((sounds[:, 0] < line.heard[1]) & (sounds[:, 1] > line.heard[0]))
        touches &= ~leads_to_waiting
        own = stretches[touches]
        cut_off = ((end_lines != number) & ~is_whole[:, None])[touches]
        own[:, :, END_TIME] = np.where(cut_off, own[:, :, END_TIME].clip(*line.heard), own[:, :, END_TIME])
        own[cut_off, END_WHOLE] = 1
        thirds = np.diff(own[:, :, END_TIME]) / 3
        own[:, :, END_REACH] = np.where(cut_off, thirds, own[:, :, END_REACH])
        used |= touches
        placed.append(replace(polish, line=line, poses=poses[pose_lines == number], stretches=own))
    return [each for each in placed if each], replace(polish, poses=poses[pose_lines < 0], stretches=stretches[~used])


def _changed_under(
    plan: Plan, spoken: Mapping[Line, Spoken], moves: Sequence[tuple[Baked, Polish]]
) -> dict[str, list[int]]:
    """Compares the old speech with the new, on every channel, at each pose and across each deletion."""
    if not moves:
        return {}
    names, before, after = [], [], []
    for old, polish in moves:
        ends, posed = polish.stretches[:, :, END_TIME], polish.poses[:, k.FRAME]
        deletions = ends[~polish.leads_to(posed)]
        times = np.append(posed, deletions[:, :1] + np.diff(deletions) * (0.25, 0.5, 0.75))
        names += [polish.line.name] * len(times)
        before.append(old.frames_at(times))
        after.append(polish.line.frames_at(times))
    then, now = np.concatenate(before), np.concatenate(after)
    new = defaultdict(list)
    for line in spoken.values():
        for address, (_, keys) in line.speech.items():
            new[address].append(keys)
    changed = np.zeros(len(now), bool)
    for address, old_keys, rest, travel in _old_speech(plan):
        values = k.evaluate(k.merge(*new[address]), now) if address in new else rest
        changed |= abs(values - k.evaluate(old_keys, then)) > VISIBLE_CHANGE * travel
    found = defaultdict(set)
    for index in np.flatnonzero(changed):
        found[names[index]].add(round(now[index]))
    return {name: sorted(frames) for name, frames in found.items()}


def _old_speech(plan: Plan) -> Iterator[tuple[Address, Floats, float, float]]:
    curves = defaultdict(list)
    for record in plan.records:
        dropped = [number for number, line in enumerate(record.lines) if line.key in plan.dropped]
        for name, curve in record.curves.items() if dropped else ():
            if len(keys := curve.speech[np.isin(curve.speech[:, LINE], dropped)]):
                curves[Address(record.owner, *name), curve.channel.rest, curve.channel.travel].append(keys)
    return ((address, k.merge(*parts), rest, travel) for (address, rest, travel), parts in curves.items())
