"""What the panel says of each line."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ..core.messages import LipSyncError
from .line import Group, Line
from .plan import Plan


class Status(Enum):
    BAKED = "Baked"
    OUT_OF_DATE = "Out of date"
    NEW = "Not baked yet"
    LOCKED = "Locked"
    SILENT = "No speech found"
    BLOCKED = "Cannot be read"


class Standing(NamedTuple):
    status: Status
    polished: bool = False
    has_keys: bool = True
    is_heard: bool = True


def standings(plan: Plan) -> dict[str, Standing]:
    """By the name of each line that the plan concerns. One that has keys but is no longer heard is out of date."""
    polished = polished_lines(plan)
    found = {}
    for key in (*plan.gone, *(key for key, old in plan.baked.items() if old.locked and plan.shot.picked is None)):
        old, matches = plan.baked[key], plan.matches.get(key)
        found[matches[0].name if matches else old.name] = Standing(
            Status.LOCKED if old.locked else Status.OUT_OF_DATE, key in polished, is_heard=False
        )
    for group in plan.groups:
        status = _status(plan, group)
        for line in group:
            past = plan.past.get(line)
            own = Status.NEW if status == Status.OUT_OF_DATE and not past else status
            found[line.name] = Standing(
                Status.LOCKED if plan.is_locked(line) else own, bool(past and past.key in polished), bool(past)
            )
    return found


def polished_lines(plan: Plan) -> set[str]:
    """The keys of the baked lines that the artist has worked on."""
    nudged = (old.key for line, old in plan.past.items() if plan.nudge(line))
    on_curves = (polish.line.key for record in plan.records for polish in record.polish)
    return {*nudged, *on_curves, *(key for key, old in plan.baked.items() if old.nudge)} & plan.baked.keys()


def replaced_edits(plan: Plan) -> dict[str, Sequence[str]]:
    """By a line's name, the earlier takes whose edits wait. A file that is not heard yet may be the same take."""
    lines = (line for group in plan.groups for line in group if line.can_be_read)
    earlier = ((line, plan.takes.earlier(line)) for line in lines)
    return {
        line.label: digests for line, digests in earlier if digests and (line.takes_turns or plan.takes.knows(line))
    }


def has_polish_to_carry(plan: Plan) -> bool:
    """Whether any is kept of a take that no strip has any more, while there are lines that might get it."""
    shot = plan.shot
    kept = {shot.version(each.line.digest).first for each in shot.kept}
    here = (shot.version(line.source.digest).first for line in shot.lines if line.source.was_baked and line.can_be_read)
    return bool(plan.groups and kept and kept.difference(here))


def lost_by_clearing(plan: Plan) -> list[str]:
    """The names of the lines whose polish Clear would drop, or might."""
    polished = polished_lines(plan)
    lines = [old for key, old in plan.baked.items() if (key in polished or old.unsure) and not old.locked]
    names = [matches[0].label if (matches := plan.matches.get(old.key)) else old.name for old in lines]
    return list(dict.fromkeys([*names, *(polish.line.name for polish in plan.shot.kept)]))


def _status(plan: Plan, group: Group) -> Status:
    try:
        if any(line.problem for line in group):
            return Status.BLOCKED
        if any(line.warp is None for line in group):
            return Status.OUT_OF_DATE
        if plan.is_current(group):
            return Status.BAKED
        return Status.SILENT if all(_is_silent(plan, line) for line in group) else Status.OUT_OF_DATE
    except LipSyncError:
        return Status.BLOCKED


def _is_silent(plan: Plan, line: Line) -> bool:
    cues = None if line in plan.past else plan.takes.cues(line)
    return cues is not None and not line.holds_any(cues)
