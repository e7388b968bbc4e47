"""A Grease Pencil mouth that is drawn on frames: which layers it is on, and the modifiers that choose its drawing."""

from typing import Any

from bpy.types import Object

from ....core.messages import LipSyncError
from ....mapping.mouth_sets import MOUTH
from ..detect.inventory import drawing_layers

_NAME = "Lip Sync"


def prepare_drawings(obj: Object) -> list[int]:
    """Gives each layer of the mouth a modifier that chooses its drawing, and returns the frames that have one."""
    if not time_offsets(obj):
        if not obj.is_editable:
            raise LipSyncError("'{name}' is linked: make a library override of it first", name=obj.name)
        layers = _mouth_layers(obj)
        first = min((number for layer in layers for number in _numbers(layer)), default=1)
        for layer in layers:
            modifier: Any = obj.modifiers.new(_NAME, "GREASE_PENCIL_TIME")
            modifier.mode, modifier.offset, modifier.use_keep_loop = "FIX", first, False
            modifier.tree_node_filter = layer.name
    return drawn_frames(obj)


def time_offsets(obj: Object) -> list[Any]:
    """Ours, or else the artist's own for the mouth: another may be there to choose the eyes."""
    modifiers: Any = obj.modifiers
    fixed = [each for each in modifiers if each.type == "GREASE_PENCIL_TIME" and each.mode == "FIX"]
    ours = [each for each in fixed if each.name.startswith(_NAME)]
    return ours or [each for each in fixed if any(_acts_on(each, layer) for layer in _mouth_layers(obj))][:1]


def drawn_frames(obj: Object) -> list[int]:
    modifiers = time_offsets(obj)
    layers = (layer for layer in drawing_layers(obj) if any(_acts_on(each, layer) for each in modifiers))
    return sorted({number for layer in layers for number in _numbers(layer)})


def mouth_frames(obj: Object) -> list[int]:
    """What `prepare_drawings` will return. It changes nothing."""
    return drawn_frames(obj) or sorted({number for layer in _mouth_layers(obj) for number in _numbers(layer)})


def _mouth_layers(obj: Any) -> list[Any]:
    """Those named so, or in a group that is. Else the active one, and any that is drawn on the same frames."""
    layers = list(drawing_layers(obj))
    if named := [layer for layer in layers if any(map(MOUTH.search, _path(layer)))]:
        return named
    drawn = [layer for layer in layers if len(layer.frames) > 1] or layers
    active = obj.data.layers.active if obj.data.layers.active in drawn else next(iter(drawn), None)
    return [layer for layer in drawn if _numbers(layer) == _numbers(active)]


def _acts_on(modifier: Any, layer: Any) -> bool:
    return not modifier.tree_node_filter or (modifier.tree_node_filter in _path(layer)) != modifier.invert_layer_filter


def _path(node: Any) -> list[str]:
    return [node.name, *(_path(node.parent_group) if node.parent_group else ())]


def _numbers(layer: Any) -> set[int]:
    return {frame.frame_number for frame in layer.frames}
