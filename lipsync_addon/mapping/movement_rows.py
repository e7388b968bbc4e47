"""A mapping's rows for the jaw and the lips, which `natural` plays in place of its visemes."""

from collections.abc import Collection
from dataclasses import replace

from ..core.mouth.movements import JAW_OPEN, JAW_SEALED, MOVEMENTS
from ..core.visemes import TONGUE_UP
from .preset import STEPPED_KINDS, Preset, Target


def as_played(mapping: Preset, columns: Collection[str]) -> Preset:
    """The mapping without the rows that these columns leave unused.

    A part of the character that has movements plays those if it is given them, and otherwise its visemes.
    """
    pairs = list(mapping.targets())
    moving = [(row, target) for row, target in pairs if row in MOVEMENTS and target.kind not in STEPPED_KINDS]
    others = [(row, target) for row, target in pairs if row not in MOVEMENTS]
    opening, sealing = ({target.name for row, target in moving if row == name} for name in (JAW_OPEN, JAW_SEALED))
    if JAW_OPEN not in columns or not opening or not mapping.plays_movements:
        return mapping.with_targets(others)
    if sealing <= opening:  # nothing brings the lips back together, so the jaw must close for them
        moving = [pair for pair in moving if pair[0] != JAW_SEALED]
    parts = {target.object for _, target in moving}
    others = [pair for pair in others if pair[1].object not in parts or not _is_viseme_blend(*pair)]
    return mapping.with_targets([*moving, *others])


def with_row(mapping: Preset, row: str, targets: tuple[Target, ...]) -> Preset:
    """The mapping with one row changed. An artist who reshapes a viseme wants to see it, so the movements stop."""
    before, after = (
        {each for each in mix if _is_viseme_blend(row, each)} for mix in (mapping.visemes.get(row, ()), targets)
    )
    rows = {name: mix for name, mix in {**mapping.visemes, row: targets}.items() if mix}
    plays = JAW_OPEN not in rows or (mapping.plays_movements and before == after)
    return replace(mapping, visemes=rows, plays_movements=plays)


def _is_viseme_blend(row: str, target: Target) -> bool:
    return row not in (TONGUE_UP, *MOVEMENTS) and target.kind not in STEPPED_KINDS
