"""A strip's own directions: its strength, which may be animated, its style, its emotion and its stereo channel."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ...core.arrays import Floats
from ...core.timeline import Signal
from ...pipeline.line import Delivery, Line
from ..compat import strip_frames
from .own_curves import indirect_curves, playing_curves
from .private_scene import private_scene
from .retiming import outermost
from .sources import fps_of, key_rate_of

# How much of an animated strength is read: none, what plain keys give, or also what only Blender can evaluate.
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
        path = strip.path_from_id("lipsync_strength") if self._curves else ""
        curve, strength = self._curves.get(path), strip.lipsync_strength
        style, channel = strip.lipsync_style, strip.lipsync_channel
        emotion, amount, inner = strip.lipsync_emotion, strip.lipsync_emotion_amount, line.delivery
        if not curve and (strength, style, channel, emotion, amount) == (1, "usual", "both", "usual", 1):
            return line
        keyed, evaluated, is_evaluated = inner.keyed_strength, inner.evaluated_strength, path in self._indirect
        if curve and self.sampling != "none" and len(times := line.frame_times(fps_of(self.scene))):
            if not is_evaluated:
                keyed = _product(keyed, times, [curve.evaluate(frame) for frame in times * key_rate_of(self.scene)])
            elif self.sampling == "all":
                evaluated = _product(evaluated, times, np.interp(times, *self._evaluated[strip.name]))
        delivery = Delivery(
            strength=inner.strength * (1 if curve else strength),
            keyed_strength=keyed,
            is_evaluated=inner.is_evaluated or is_evaluated,
            evaluated_strength=evaluated,
            style=inner.style or style.removeprefix("usual"),
            emotion=inner.emotion or emotion.removeprefix("usual"),
            emotion_amount=round(inner.emotion_amount * amount, 4),
        )
        return replace(line.read_with(channel=line.source.channel or channel.removeprefix("both")), delivery=delivery)

    @cached_property
    def _evaluated(self) -> dict[str, tuple[Floats, list[float]]]:
        """By strip, times and its strength at them."""
        found = {}
        with private_scene(self.scene) as copy:
            copy.frame_set(0)
            for strip in copy.evaluated_get(copy.view_layers[0].depsgraph).sequence_editor.strips_all:
                if strip.path_from_id("lipsync_strength") in self._indirect:
                    frames, values = strip_frames(outermost(strip)), []
                    for frame in range(frames.left, frames.right + 1):
                        copy.frame_set(frame)
                        values.append(strip.lipsync_strength)
                    found[strip.name] = np.arange(frames.left, frames.right + 1) / fps_of(copy), values
        return found


def _product(inner: Signal | None, times: Floats, strengths: Any) -> Signal:
    """These strengths, multiplied by those of the strip inside."""
    return Signal(times, np.clip(strengths, 0, 2) * (np.interp(times, inner.times, inner.values) if inner else 1))
