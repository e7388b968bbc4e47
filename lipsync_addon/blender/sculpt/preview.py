"""Shows one shape of a mouth that is not made yet, through shape keys that are taken off again."""

from typing import Any

from ...sculpting.mouth import Marks
from ...sculpting.sculptor import Sculptor
from .head import Head, obstacle
from .making import add_key


class Preview:
    def __init__(self, head: Head) -> None:
        self._head = head
        self._sculptor: Sculptor | None = None
        self._added: list[tuple[Any, str, bool]] = []  # an object, its key, and whether it had none before

    def place(self, marks: Marks) -> None:
        self._sculptor = None
        mouth = self._head.mouth(marks)
        self._head.skin_of(mouth)
        self._sculptor = self._head.sculptor(mouth)

    def show(self, shape: str) -> None:
        self.hide()
        for part, offsets in self._head.by_part(self._sculptor.offsets(shape)) if self._sculptor else ():
            if offsets.any() and not obstacle(part.obj):
                was_bare = not part.obj.data.shape_keys
                key = add_key(part.obj, "Preview", part.moved(offsets))
                key.value = 1
                self._added.append((part.obj, key.name, was_bare))

    def hide(self) -> None:
        while self._added:
            obj, name, was_bare = self._added.pop()
            active = obj.active_shape_key_index
            obj.shape_key_remove(obj.data.shape_keys.key_blocks[name])
            if was_bare:
                obj.shape_key_clear()
            obj.active_shape_key_index = active
