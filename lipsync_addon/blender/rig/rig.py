"""Reads a character's mapping, wired to its controls, into plain numbers."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from bpy.types import Object, ShapeKey

from ...core.messages import LipSyncError, Message, listed
from ...core.mouth.movements import JAW_OPEN, MOVEMENTS
from ...core.mouth.stand_ins import stand_in
from ...core.phones import PHONE_ROWS, SHAPE_OF_ROW
from ...core.visemes import SHAPES, SILENCE, TONGUE_UP
from ...mapping import retarget
from ...mapping.capture import CAPTURED_SHAPES, mouth_columns, route
from ...mapping.detect import column_targets
from ...mapping.movement_rows import as_played
from ...mapping.phone_rows import completed
from ...mapping.preset import ROWS, SHAPE_KEY, STEPPED_KINDS, Preset
from ...mapping.retarget import MOUTH_ROWS, Address, Channel, Rig
from .character import character_of, parts_and_armatures
from .control import rotation_attribute
from .detect.drawings import likely_texture
from .detect.inventory import bone_holders, shape_key_holders
from .detect.measuring import find_face, key_offsets
from .detect.other_addons import step_needed
from .detect.search import Found, find_mapping
from .drawings.keyable_mapping import as_keyed
from .wiring import Wire, wire_up

_NAMES_SHOWN = 20


def find_rig(
    character: Object, preset: str | Preset | None = None, columns: Iterable[str] = (*SHAPES, TONGUE_UP)
) -> Rig:
    """What these columns move on a character. It changes nothing."""
    columns = tuple(columns)
    objects = parts_and_armatures(character)
    mouth, keys = mouth_columns(columns), shape_key_holders(objects)
    is_mapped = preset or mouth or set(columns) & set(ROWS)
    found = find_mapping(character, preset) if is_mapped else Found(Preset("", {}))
    mapping = completed(as_played(as_keyed(found.mapping, character), columns))
    direct = column_targets([column for column in columns if column not in ROWS], keys)
    direct, captured = route(mouth, direct, mapping, keys, () if found.asked else bone_holders(objects))
    drawings = {
        viseme: frozenset[object](switches)
        for viseme in MOUTH_ROWS
        if (
            switches := [each for each in mapping.visemes.get(viseme, ()) if each.kind in STEPPED_KINDS and each.weight]
        )
    }
    blended = frozenset(viseme for viseme, target in mapping.targets() if target.kind not in STEPPED_KINDS)
    shapes = [shape for shape in SHAPES if shape in (CAPTURED_SHAPES if captured else columns)]
    reached = {part for shape in shapes for part in stand_in(shape, blended)} | set(columns)
    reached |= {SILENCE} if shapes else set()
    reached |= {row for row, shape in SHAPE_OF_ROW.items() if shape in columns}
    pairs = [
        (viseme, target)
        for viseme, target in mapping.targets()
        if (shapes and viseme in MOUTH_ROWS if target.kind in STEPPED_KINDS else viseme in reached)
    ]
    if shapes and all(viseme not in (*SHAPES, JAW_OPEN) for viseme, _ in pairs):
        pairs = []
    label = mapping.name if pairs else ""
    pairs += direct
    wires = wire_up(pairs, objects, [*objects, *parts_and_armatures(character_of(character))])
    if not wires:
        raise _nothing_matches(character, found, [column for column in columns if column not in MOVEMENTS])
    sources = {wire.source for wire in wires}
    controls = [plain_control(wire, wire in sources) for wire in wires]
    retarget.refuse_a_still_mouth(controls)
    played = {*(name for name, _ in pairs), *captured.values(), *MOVEMENTS}
    unmatched = tuple(
        column for column in columns if column not in played and not (JAW_OPEN in blended and column in SHAPES)
    )
    face = cache(partial(find_face, controls))
    sizes = cache(lambda: measured.sizes() if (measured := face()) else {})
    notes = _notes(found, wires)
    return Rig(label, unmatched, notes, controls, blended, drawings, _lips_press(wires), captured, face, sizes)


def plain_control(wire: Wire, is_source: bool) -> retarget.Control:
    control, is_key = wire.control, isinstance(wire.control.place, ShapeKey)
    mode = control.place.rotation_mode if control.is_rotation else ""
    path = control.place.path_from_id(rotation_attribute(mode)) if mode else control.data_path
    travel = 1.0 if is_key else max(map(abs, wire.amounts.values()), default=0.0) or 1.0
    rest = control.rest if wire.idle is None else wire.idle
    return retarget.Control(
        Address(control.owner, path, control.index),
        Channel(control.group, rest, control.low, control.high, wire.stepped, travel),
        wire.amounts,
        control.rest,
        control.user,
        mode,
        wire.keyed,
        # A key that others copy is still a part of the mouth, unlike a control that only drives them.
        is_key if is_source else bool(wire.amounts.keys() - {SILENCE, TONGUE_UP}),
        wire.blocked_by(),
        wire.bound,
    )


def _lips_press(wires: Sequence[Wire]) -> bool:
    """Whether PP has shape keys of its own that really move, and so closes the lips over any vowel."""
    closers = [wire for wire in wires if "PP" in wire.amounts and isinstance(wire.control.place, ShapeKey)]
    openers = [wire for wire in wires if "aa" in wire.amounts and isinstance(wire.control.place, ShapeKey)]
    if not closers or any(len(wire.amounts.keys() - PHONE_ROWS) > 1 for wire in (*closers, *openers)):
        return False
    reach = {wire: abs(key_offsets(wire.control.user, wire.control.place)).max(initial=0) for wire in closers + openers}
    closing, opening = (max((reach[wire] for wire in keys), default=0.0) for keys in (closers, openers))
    return bool(closing >= 0.05 * opening)


def _nothing_matches(character: Object, found: Found, columns: Sequence[str]) -> LipSyncError:
    keys = [name for holder in shape_key_holders(parts_and_armatures(character)) for name in holder.names]
    asked = [target for _, target in found.asked.targets()] if found.asked else []
    looked_for = listed(columns, _NAMES_SHOWN)
    if not asked and (step := step_needed(character, parts_and_armatures(character))):
        return step
    if not asked and (texture := likely_texture(parts_and_armatures(character))):
        return LipSyncError(
            "Say which drawing of '{name}' is which mouth: click Map Drawings under Mapping", name=texture
        )
    if not keys and all(target.kind == SHAPE_KEY for target in asked):
        return LipSyncError(
            "'{name}' has no shape keys: use Make Face, or map bone poses or drawings under Mapping",
            name=character.name,
        )
    if found.asked and not found.mapping.visemes.keys() & SHAPES:
        return LipSyncError(
            "Nothing on '{name}' matches the mapping '{preset}': looked for {names}",
            name=character.name,
            preset=found.asked.name,
            names=listed((target.name for target in asked), _NAMES_SHOWN) or looked_for,
        )
    if any("head_lod0_mesh__" in key for key in keys):
        return LipSyncError(
            "'{name}' is a MetaHuman, which has no visemes and whose jaw is a joint: capture bone poses under "
            "Mapping. Looked for {names}",
            name=character.name,
            names=looked_for,
        )
    return LipSyncError(
        "No shape key of '{name}' matches: looked for {names}, also with prefixes such as viseme_ and as the "
        "presets name them. Choose its targets under Mapping",
        name=character.name,
        names=looked_for,
    )


def _notes(found: Found, wires: Sequence[Wire]) -> tuple[Message, ...]:
    notes = list({str(wire.obstacle): wire.obstacle for wire in wires if wire.obstacle}.values())
    if found.missing:
        notes.append(
            Message(
                "Targets of the mapping that the character lacks: {names}", names=listed(found.missing, _NAMES_SHOWN)
            )
        )
    if all(wire.optional for wire in wires):
        notes.append(Message("Only the jaw bone was found: capture poses under Mapping to move the lips too"))
    return tuple(notes)
