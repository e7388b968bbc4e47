"""A strip's own directions: its strength and emotions, which may be animated, its style and its stereo channel."""

from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np

from ...core.arrays import Floats
from ...core.face import NEUTRAL
from ...core.timeline import Signal
from ...pipeline.line import LEVELS, Delivery, Level, Line
from ..compat import strip_frames
from .own_curves import indirect_curves, playing_curves
from .private_scene import private_scene
from .retiming import outermost
from .sources import fps_of, key_rate_of

# How much of an animated level is read: none, what plain keys give, or also what only Blender can evaluate.
Sampling = Literal["none", "keys", "all"]


class StripSettings:
    """Of one scene. None of them is read at the playhead if it is animated."""

    def __init__(self, scene: Any, sampling: Sampling) -> None:
        self.scene, self.sampling = scene, sampling
        data = scene.animation_data
        keyed, indirect = (list(playing_curves([data])), indirect_curves(data)) if data else ([], [])
        if data and data.use_nla and (data.action_influence < 1 or data.action_blend_type != "REPLACE"):
            indirect += keyed
        self._curves = {curve.data_path: curve for curve in (*keyed, *indirect)}
        self._indirect = {curve.data_path for curve in indirect}

    def is_muted(self, strip_or_channel: Any) -> bool:
        """What is muted only for a time is heard."""
        return bool(strip_or_channel.mute) and strip_or_channel.path_from_id("mute") not in self._curves

    def directed(self, line: Line, strip: Any) -> Line:
        """With the settings of its strip, or of a meta strip. Amounts multiply; otherwise the inner one counts."""
        inner, style, channel = line.delivery, strip.lipsync_style, strip.lipsync_channel
        levels: Any = {name: self._level(line, strip, name, getattr(inner, name)) for name in LEVELS}
        delivery = Delivery(
            style=inner.style or style.removeprefix("usual"),
            emotion=inner.emotion or strip.lipsync_emotion.removeprefix("usual"),
            second_emotion=inner.second_emotion or strip.lipsync_second_emotion.removeprefix(NEUTRAL),
            **levels,
        )
        if delivery == inner and channel == "both":
            return line
        return replace(line.read_with(channel=line.source.channel or channel.removeprefix("both")), delivery=delivery)

    def _level(self, line: Line, strip: Any, name: str, inner: Level) -> Level:
        path = strip.path_from_id(f"lipsync_{name}") if self._curves else ""
        if not (curve := self._curves.get(path)):
            return inner._replace(value=inner.value * getattr(strip, f"lipsync_{name}"))
        if path in self._indirect:
            inner = inner._replace(is_evaluated=True)
        if self.sampling == "none" or not len(times := line.frame_times(fps_of(self.scene))):
            return inner
        if path not in self._indirect:
            values = [curve.evaluate(frame) for frame in times * key_rate_of(self.scene)]
            return inner._replace(keyed=_product(inner.keyed, times, values))
        if self.sampling == "all":
            return inner._replace(evaluated=_product(inner.evaluated, times, np.interp(times, *self._evaluated[path])))
        return inner

    @cached_property
    def _evaluated(self) -> dict[str, tuple[Floats, list[float]]]:
        """By the path of each level that needs it, times and its values at them."""
        found = {}
        with private_scene(self.scene) as copy:
            copy.frame_set(0)
            strips = copy.evaluated_get(copy.view_layers[0].depsgraph).sequence_editor.strips_all
            for strip, name in product(strips, (f"lipsync_{name}" for name in LEVELS)):
                if (path := strip.path_from_id(name)) in self._indirect:
                    frames, values = strip_frames(outermost(strip)), []
                    for frame in range(frames.left, frames.right + 1):
                        copy.frame_set(frame)
                        values.append(getattr(strip, name))
                    found[path] = np.arange(frames.left, frames.right + 1) / fps_of(copy), values
        return found


def _product(inner: Signal | None, times: Floats, values: Any) -> Signal:
    """These values, multiplied by those of the strip inside."""
    return Signal(times, np.clip(values, 0, 2) * (np.interp(times, inner.times, inner.values) if inner else 1))
