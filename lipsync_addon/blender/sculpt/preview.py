"""Shows one shape of a face that is not made yet, through shape keys that are taken off again."""

from contextlib import ExitStack

from ...core.numerics import transformed
from ...sculpting.mouth import Marks
from ...sculpting.sculptor import Sculptor
from .head import Head, obstacle
from .making import add_key


class Preview:
    def __init__(self, head: Head) -> None:
        self._head, self._undo = head, ExitStack()
        self._sculptor: Sculptor | None = None

    def place(self, marks: Marks) -> Marks:
        """Returns where the features are then seen."""
        self._sculptor = None
        mouth = self._head.mouth(marks)
        self._head.skin_of(mouth)
        self._sculptor = self._head.sculptor(mouth, self._head.eye_at_rest(marks))
        corners = transformed(self._sculptor.eyes.found[-1].lids[[0, -1], 0], mouth.axes.T)
        return self._head.as_posed(Marks.of([*mouth.marks().points, *corners]))

    def show(self, shapes: tuple[str, ...]) -> None:
        self.hide()
        if self._sculptor:
            first, *others = map(self._sculptor.offsets, shapes)
            for part, offsets in self._head.by_part(sum(others, first)):
                if offsets.any() and not obstacle(part.obj):
                    add_key(part.obj, "Preview", part.moved(offsets), self._undo).value = 1

    def hide(self) -> None:
        self._undo.close()
