"""What the artist has set on a line's NLA strip besides its keys, for the strip that a new bake puts in its place."""

from typing import Any

from ...keys import keyframes as k
from . import points
from .actions import Layer

_OF_THE_STRIP = ("use_auto_blend", "blend_in", "blend_out", "use_animated_influence", "influence")


class NlaSettings:
    def __init__(self, layer: Layer) -> None:
        strip: Any = layer.strip
        self.start = strip.frame_start
        self.values = {name: getattr(strip, name) for name in _OF_THE_STRIP}
        self.influence = points.read(curve) if (curve := strip.fcurves.find("influence")) else k.NONE
        holders: Any = {None: strip, **layer.curves}
        self.modifiers = {name: [(each.type, _values(each)) for each in holders[name].modifiers] for name in holders}

    def put_on(self, layer: Layer) -> None:
        strip: Any = layer.strip
        for name, value in self.values.items():
            setattr(strip, name, value)
        if curve := strip.fcurves.find("influence"):
            points.write(curve, k.retimed(self.influence, 1, strip.frame_start - self.start))
        for curve_name, holder in [(None, strip), *layer.curves.items()]:
            for kind, values in self.modifiers.get(curve_name, ()):
                modifier = holder.modifiers.new(kind)
                for name, value in values.items():
                    setattr(modifier, name, value)


def _values(modifier: Any) -> dict[str, Any]:
    plain = (each for each in modifier.bl_rna.properties if not each.is_readonly and not getattr(each, "is_array", 0))
    return {each.identifier: getattr(modifier, each.identifier) for each in plain}
