"""What users are told. The template stays apart from its values so that the interface can translate it."""

from collections.abc import Callable, Iterable
from typing import Self


class Message:
    """One line for the user. The template is a string literal with `{named}` fields; a value may be a Message."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    @classmethod
    def of(cls, other: "Message") -> Self:
        """The same words as another kind of message, and without an error's traceback."""
        return cls(other.template, **other.values)

    def render(self, translate: Callable[[str], str] = str) -> str:
        values = {
            name: value.render(translate) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return " ".join(translate(self.template).format(**values).splitlines())

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.render()!r})"


class LipSyncError(Message, Exception):
    """A failure that the user can act on: shown as one line, never as a traceback."""


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        values = {"name": name.replace("_", " "), "low": low, "high": high, "value": value}
        raise LipSyncError("{name} must be from {low} to {high}, not {value}", **values)


def listed(items: Iterable[object], most: int = 8) -> str:
    """Each item once, and only the first few."""
    unique = list(dict.fromkeys(map(str, items)))
    return ", ".join(unique[:most]) + (", …" if len(unique) > most else "")
