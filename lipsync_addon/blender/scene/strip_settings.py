"""A strip's own directions: its strength, which may be keyed, its style, its emotion and its stereo channel."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.timeline import Signal
from ...pipeline.line import Delivery, Line
from .sources import fps_of, key_rate_of


def strength_curves(scene: Any) -> dict[str, Any]:
    """The keyed strengths of the scene's strips, by data path."""
    data = scene.animation_data
    if not data or not data.action or not data.action_slot:
        return {}
    bags = (strip.channelbag(data.action_slot) for layer in data.action.layers for strip in layer.strips)
    keyed = (curve for bag in bags if bag for curve in bag.fcurves if curve.data_path.endswith(".lipsync_strength"))
    return {curve.data_path: curve for curve in keyed if not curve.mute and not curve.is_empty}


def directed(line: Line, strip: Any, curves: Mapping[str, Any]) -> Line:
    """With the settings of its strip, or of a meta strip. Amounts multiply; otherwise the inner one counts."""
    curve = curves.get(strip.path_from_id("lipsync_strength")) if curves else None
    strength, style, channel = strip.lipsync_strength, strip.lipsync_style, strip.lipsync_channel
    emotion, amount, inner = strip.lipsync_emotion, strip.lipsync_emotion_amount, line.delivery
    if not curve and (strength, style, channel, emotion, amount) == (1, "usual", "both", "usual", 1):
        return line
    animated = inner.animated_strength
    if curve and len(times := line.frame_times(fps_of(strip.id_data))):
        values = np.clip([curve.evaluate(frame) for frame in times * key_rate_of(strip.id_data)], 0, 2)
        animated = Signal(times, values * np.interp(times, animated.times, animated.values) if animated else values)
    delivery = Delivery(
        inner.strength * (1 if curve else strength),
        animated,
        inner.style or style.removeprefix("usual"),
        inner.emotion or emotion.removeprefix("usual"),
        round(inner.emotion_amount * amount, 4),
    )
    return replace(line.read_with(channel=line.source.channel or channel.removeprefix("both")), delivery=delivery)
