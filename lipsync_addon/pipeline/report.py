"""What a bake tells the user."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..core.messages import Message, listed


@dataclass
class Report:
    """What a bake did."""

    lines: int = 0
    up_to_date: int = 0  # lines of a dialogue that were left as they were
    removed: int = 0  # lines whose strips were muted, deleted or given away
    keys: int = 0
    frames: tuple[int, int] | None = None  # the first and last of the speech
    mapping: str = ""
    unmatched: tuple[str, ...] = ()
    notes: list[Message] = field(default_factory=list)

    def messages(self) -> list[Message]:
        """A summary, then whatever else the user should know."""
        messages = []
        if self.frames:
            first, last = self.frames
            messages.append(
                Message(
                    "Baked {lines} line(s): {keys} keys on frames {first} to {last}",
                    lines=self.lines,
                    keys=self.keys,
                    first=first,
                    last=last,
                )
            )
        if self.removed:
            messages.append(
                Message("Removed {lines} line(s) that were muted, deleted or given away", lines=self.removed)
            )
        if not messages:
            messages.append(Message("Up to date: {lines} line(s)", lines=self.up_to_date))
        messages += {str(note): note for note in self.notes}.values()
        if self.unmatched:
            messages.append(Message("No target of their own: {names}", names=", ".join(self.unmatched)))
        return messages


def kept_polish(names: Iterable[str]) -> Message:
    return Message("Polish of {names} has no place now. It is kept until its sound plays again", names=listed(names))
