"""Runs slow work behind a live window, with progress, until it ends or Esc is pressed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy
from bpy.app.translations import pgettext_iface
from bpy.types import Context, Event

from ..blender.process.worker import StartError, Worker
from ..core.messages import LipSyncError, Message
from ..core.steps import Pause, Steps, finish, progress_listeners
from .base import Operator
from .feedback import redraw, tell

TICK = 0.03  # seconds between looks at the work, and about the longest that one look takes
# Anything else could edit or undo the data that the work is holding on to.
LOOKING_AROUND = (
    "MOUSEMOVE",
    "INBETWEEN_MOUSEMOVE",
    "MIDDLEMOUSE",
    "WHEEL",
    "TRACKPAD",
    "NDOF_MOTION",
    "TIMER",
    "WINDOW",
)


@dataclass
class Progress:
    doing: Callable[[int], Message]
    percent: int = 0

    @property
    def text(self) -> str:
        return self.doing(self.percent).render(pgettext_iface)

    def note(self, share: float) -> None:
        self.percent = int(100 * share)


class BackgroundOperator(Operator):
    """A click runs `steps` in the background; a script's call runs them straight through."""

    bl_options = {"REGISTER", "UNDO"}
    running: ClassVar["Progress | None"] = None

    def steps(self, context: Context) -> Steps[list[Message]]:
        raise NotImplementedError

    def run(self, context: Context) -> list[Message]:
        return finish(self.steps(context))

    @staticmethod
    def doing(percent: int) -> Message:
        return Message("Listening: {percent}% (Esc stops)", percent=percent)

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        return self.execute(context) if bpy.app.background else self.start(context)

    def start(self, context: Any) -> set[Any]:
        self._progress = BackgroundOperator.running = Progress(self.doing)
        progress_listeners.append(self._progress.note)
        self._steps = self.steps(bpy.context)
        self._worker: Worker | None = None
        self._writing = False
        self._timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event) -> set[Any]:
        if event.type == "ESC" and not self._writing:
            self.cancel(context)
            tell(self, [Message("Stopped: nothing was changed")])
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(LOOKING_AROUND) else {"RUNNING_MODAL"}
        try:
            self._advance()
        except BaseException as end:
            self.cancel(context)
            if isinstance(end, StopIteration):
                return self.finished(end.value)
            if isinstance(end, LipSyncError):
                return self.refused(end)
            raise
        context.workspace.status_text_set(self._progress.text)
        redraw(timelines=False)
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        BackgroundOperator.running = None
        progress_listeners.remove(self._progress.note)
        context.window_manager.event_timer_remove(self._timer)
        if self._worker:
            self._worker.close()  # first, since it may have the files open that the steps remove
        self._steps.close()
        if context.workspace:
            context.workspace.status_text_set(None)
        redraw()

    def _advance(self) -> None:
        result, deadline = None, time.monotonic() + TICK
        if worker := self._worker:
            if not worker.is_done:
                self._progress.percent = worker.percent
                return
            try:
                result = worker.result()
            except StartError:
                result = self._work()
            worker.close()
            self._worker, self._progress.percent = None, 100
        while not self._worker:
            step, result = self._steps.send(result), None
            self._writing |= step is Pause.PAST_STOPPING
            if not isinstance(step, Pause):
                self._work: Callable[[], Any] = step
                try:
                    self._worker = Worker(step)
                except StartError:
                    result = step()  # the window stands still meanwhile
            elif time.monotonic() > deadline:
                return
