"""What the panels show, worked out once for each change of the scene rather than on each redraw."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from bpy.app import handlers, timers
from bpy.types import Context

from ..blender.bake import plans_of
from ..core.messages import LipSyncError, Message
from ..pipeline.status import Standing, Status, has_polish_to_carry, replaced_edits, standings
from .context import found_characters, orders
from .feedback import redraw

T = TypeVar("T")
FRESH_SECONDS = 1.0  # files change without Blender's knowledge
QUICK, SETTLED = 0.01, 0.4  # seconds. What takes longer than the first waits until the scene has been still this long


@dataclass
class _Known:
    value: Any
    at: float
    cost: float


_known: dict[tuple[object, int], _Known] = {}
_changed_at = [0.0]
_met: set[object] = set()
# What the last bake, export or Make Face had to say, shown under the button.
last_messages: list[Message] = []


def remembered(find: Callable[[Context], T], context: Any) -> T:
    """`find(context)`, which must hold none of Blender's data. In a large scene it lags behind a drag or playback."""
    key, now = (find, context.scene.session_uid), time.monotonic()
    known = _known.get(key)
    if known is None or _is_due(known, now, context):
        value = find(context)
        known = _known[key] = _Known(value, time.monotonic(), time.monotonic() - now)
    result: T = known.value
    return result


def _is_due(known: _Known, now: float, context: Any) -> bool:
    is_stale = _changed_at[0] > known.at or now - known.at > max(FRESH_SECONDS, 100 * known.cost)
    is_busy = now - _changed_at[0] < SETTLED or bool(context.screen and context.screen.is_animation_playing)
    return is_stale and (known.cost < QUICK or not is_busy)


def begin_redraw() -> None:
    """Blender polls the buttons after a panel's `draw`, so the redraw ends with the window's next turn."""
    _met.clear()
    if not timers.is_registered(_end_redraw):
        timers.register(_end_redraw, persistent=True)


def _end_redraw() -> None:
    _met.clear()


def check(need: Callable[[Context], object], context: Context) -> None:
    """Raises with what is missing. Fifty buttons can have the same need, so it is met once for each redraw."""
    if need not in _met:
        need(context)
        if timers.is_registered(_end_redraw):
            _met.add(need)


class Overview(NamedTuple):
    lines: dict[str, Standing]  # by name, each line that the button would bake
    kept: list[str]  # the lines that have polish without a place
    problem: Message | None = None  # why the button cannot bake
    replaced: Mapping[str, Sequence[str]] = {}  # see `replaced_edits`
    can_carry: bool = False


def overview(context: Context) -> Overview:
    found = Overview({}, [])
    try:
        for plan in plans_of(orders(context)):
            for name, new in standings(plan).items():
                old = found.lines.get(name, new)
                shown = new if old.status == Status.BAKED else old
                found.lines[name] = shown._replace(polished=old.polished or new.polished)
            found.kept.extend(dict.fromkeys(polish.line.name for polish in plan.shot.kept))
            replaced = {**found.replaced, **replaced_edits(plan)}
            can_carry = found.can_carry or bool(replaced) or has_polish_to_carry(plan)
            found = found._replace(replaced=replaced, can_carry=can_carry)
    except LipSyncError as error:
        return Overview({}, [], Message.of(error))
    return found


@handlers.persistent
def notice_change(*_arguments: object) -> None:
    _changed_at[0] = time.monotonic()
    found_characters.clear()
    if _known:
        redraw()
        if not timers.is_registered(_redraw_once_settled):
            timers.register(_redraw_once_settled, first_interval=SETTLED)


def _redraw_once_settled() -> float | None:
    if (wait := _changed_at[0] + SETTLED - time.monotonic()) > 0:
        return wait
    redraw()
    return None


def forget() -> None:
    _met.clear()
    found_characters.clear()
    if _known:
        _known.clear()
        redraw()


@handlers.persistent
def forget_last_bake(*_arguments: object) -> None:
    last_messages.clear()
    forget()


TIMERS = (_redraw_once_settled, _end_redraw)
HANDLERS = (
    (handlers.depsgraph_update_post, notice_change),
    (handlers.load_post, forget_last_bake),
    (handlers.undo_post, forget_last_bake),
    (handlers.redo_post, forget_last_bake),
)
