"""A strip's own directions: its strength, which may be keyed, its style, its emotion and its stereo channel."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...pipeline.shot import Line
from .sources import key_rate_of

Curve = Callable[[float], float]  # of the time in seconds


def strength_curves(scene: Any) -> dict[str, Curve]:
    """The keyed strengths of the scene's strips, by data path."""
    data = scene.animation_data
    if not data or not data.action or not data.action_slot:
        return {}
    bags = (strip.channelbag(data.action_slot) for layer in data.action.layers for strip in layer.strips)
    keyed = (curve for bag in bags if bag for curve in bag.fcurves if curve.data_path.endswith(".lipsync_strength"))
    rate = key_rate_of(scene)
    return {curve.data_path: partial(_value, curve, rate) for curve in keyed if not curve.mute and not curve.is_empty}


def directed(line: Line, strip: Any, curves: Mapping[str, Curve]) -> Line:
    """With the directions of its strip, or of a meta strip. Amounts multiply; otherwise the inner one counts."""
    curve = curves.get(strip.path_from_id("lipsync_strength")) if curves else None
    strength, style, channel = strip.lipsync_strength, strip.lipsync_style, strip.lipsync_channel
    emotion, amount = strip.lipsync_emotion, strip.lipsync_emotion_amount
    if not curve and (strength, style, channel, emotion, amount) == (1, "usual", "both", "usual", 1):
        return line
    return replace(
        line,
        strength=line.strength * (1 if curve else strength),
        strength_curves=(*line.strength_curves, curve) if curve else line.strength_curves,
        style=line.style or style.removeprefix("usual"),
        emotion=line.emotion or emotion.removeprefix("usual"),
        emotion_amount=round(line.emotion_amount * amount, 4),
        channel=line.channel or channel.removeprefix("both"),
    )


def shifted_curves(line: Line, seconds: float) -> Line:
    """For a line that is seen on another scene's timeline, this much later."""
    return replace(line, strength_curves=tuple(partial(_later, curve, seconds) for curve in line.strength_curves))


def _value(curve: Any, rate: float, time: float) -> float:
    return min(max(float(curve.evaluate(time * rate)), 0.0), 2.0)


def _later(curve: Curve, seconds: float, time: float) -> float:
    return curve(time - seconds)
