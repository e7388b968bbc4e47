"""Tells what a bake has added to a rig, which detection must not see. These names are stored data."""

from typing import Any

from ...mapping.face.offsets import PATH, SHIFT, TURN
from ..values import has_value

CHARACTER = "lipsync_character"  # a custom property of a board of controls
TWIN = "lipsync_twin"  # of a mesh that plays the artist's own keys of a shape that is driven
KEY_PREFIX = "Controls: "  # of a shape key that adds to the artist's own
OWN = "lipsync_own"  # a driver's variable for the artist's own value
CONSTRAINT = "Lip Sync Controls"
CONSTRAINTS = (CONSTRAINT, TURN, SHIFT)


def is_board(obj: Any) -> bool:
    return bool(obj.type == "ARMATURE" and CHARACTER in obj)


def character_on(board: Any) -> Any:
    """A custom property cannot be overridden, so that of an override still points into the library."""
    return board.parent if board.override_library else board[CHARACTER]


def own_keys(keys: Any) -> list[Any]:
    """The artist's shape keys, from the basis on."""
    return [key for key in keys.key_blocks if not key.name.startswith(KEY_PREFIX)]


def is_added_driver(curve: Any) -> bool:
    return bool(
        curve.data_path.startswith(f'key_blocks["{KEY_PREFIX}') or (curve.driver and OWN in curve.driver.variables)
    )


def is_or_will_be(owner: Any, path: str, index: int) -> bool:
    """Whether there is such a number, or a bake would add it."""
    if on_constraint := PATH.fullmatch(path):
        return has_value(owner, f"{on_constraint['bone']}.location", 0)
    return has_value(owner, path, index) or (owner.id_type == "OBJECT" and is_board(owner))


def own_value(owner: Any, path: str, index: int) -> float | None:
    """The artist's value of a number that a bake has added or driven, or has yet to add."""
    if PATH.fullmatch(path) or (owner.id_type == "OBJECT" and is_board(owner) and not has_value(owner, path, index)):
        return 0.0
    curve = owner.animation_data and owner.animation_data.drivers.find(path, index=index)
    if not curve or not is_added_driver(curve):
        return None
    target = curve.driver.variables[OWN].targets[0]
    return float(target.id.path_resolve(target.data_path)) if target.id else 0.0
