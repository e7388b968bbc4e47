"""What all operators share. An operator reads the settings, calls one function and reports."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import bpy
from bpy.app.translations import pgettext_tip
from bpy.types import Context

from ..core.messages import LipSyncError, Message
from . import state
from .context import found_characters
from .feedback import refuse, tell


class Operator(bpy.types.Operator):
    bl_options = {"UNDO"}
    # Raises with what is missing. The button is then off, and its tooltip says why.
    needs: ClassVar[Callable[[Context], object] | None] = None
    # How the panels learn of a change, which is whatever can be undone.
    refresh: ClassVar[Callable[[], None]] = state.forget

    # Whether what it tells stays in the panel, after the status bar has cleared.
    leaves_notes: ClassVar[bool] = False

    def run(self, context: Any) -> Sequence[Message] | None:
        """Does the work and returns what to tell, the summary first. A LipSyncError is told as one line."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            if cls.needs:
                state.check(cls.needs, context)
        except LipSyncError as missing:
            cls.poll_message_set(missing.render(pgettext_tip))
            return False
        return True

    def execute(self, context: Context) -> set[Any]:
        found_characters.clear()  # a script can change a mapping without Blender's knowledge
        try:
            return self.finished(self.run(context) or ())
        except LipSyncError as error:
            return self.refused(error)

    def finished(self, messages: Sequence[Message]) -> set[Any]:
        if "UNDO" in self.bl_options:
            type(self).refresh()
        if self.leaves_notes:
            state.last_messages[:] = messages
        return tell(self, messages)

    def refused(self, error: LipSyncError) -> set[Any]:
        if self.leaves_notes:
            state.last_messages[:] = [LipSyncError.of(error)]
        return refuse(self, error)
