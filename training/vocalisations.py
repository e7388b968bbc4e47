"""Real sounds of the voice that are not words: the cries of games, and the breaths in speech."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_dilation, binary_erosion, uniform_filter1d

from lipsync_addon.core.arrays import runs
from lipsync_addon.speech.phones import PAUSE
from training.clips import CLASSES, HOP, RATE, UNKNOWN, Clip, decibels, one_hot, read_sound, to_int16

_PLAYERS = ("games/nexuiz/data/sound/player/*/**/*", "games/openarena/baseoa/sound/player/*/*")
_WESNOTH, _STAMPS = "games/wesnoth/*/data/core/sounds/*", "tuxpaint/stamps/animals/mammals/**/*.ogg"
_PEOPLE = "(dwarf|elf|goblin|human|mermaid|mermen|orc)"
# Each game's files, by the start of their names. The first pattern that fits gives the kind.
_KINDS = {
    "laugh": "dwarf-laugh",
    "gasp": "gasp",
    "scream": rf"death|falling|{_PEOPLE}.*-die|wail|ds(podth|pldeth|pdiehi)",
    "grunt": rf"pain|jump|fall|{_PEOPLE}.*-hit|ugg|groan|ds(oof|noway|ouch|jump|plpain|popain)",
    "roar": r"(drake|gryphon|lich|naga|ogre|troll|tusker|wolf|yeti|zombie|ghoul)-(die|hit|growl|shriek|attack)"
    r"|ds(bg|sgt|brs|cac|knt|man|vil|cyb|pe|ske|dm|mn|vi|po)(sit|dth|act|pain)"
    r"|(lion|tiger|bear|gorilla|bison|bull|camel|hippopotamus)$",
}
_BREATH_FRAMES = range(15, 91)


def marked(speaker: str, samples: np.ndarray, kind: str) -> Clip:
    """A clip that is all one sound. Its faint edges are left unknown."""
    clip, level = Clip(speaker, samples, speaker), decibels(samples)
    classes = np.where(level > level.max() - 42, UNKNOWN, PAUSE)
    for start, end in runs(level > level.max() - 27, bridging=30):
        classes[start:end] = CLASSES.index(kind)
    clip.labels[:], clip.odds = PAUSE, one_hot(classes)
    return clip


def cries(corpus: Path, debian: Path) -> Iterator[Clip]:
    paths = [path for pattern in (*_PLAYERS, _WESNOTH, _STAMPS) for path in debian.glob(f"usr/share/{pattern}")]
    for path in sorted([*paths, *corpus.glob("freedoom/sounds/*.wav")]):
        kinds = [kind for kind, pattern in _KINDS.items() if re.match(pattern, path.stem.lower())]
        if kinds and path.suffix in (".ogg", ".wav") and len(samples := read_sound(path)) > 0.15 * RATE:
            yield marked("/".join(path.parts[-3:]), samples, kinds[0])


def mark_breaths(clip: Clip) -> None:
    """A breath is a smooth swell of hiss, well over the room's, in a pause and shortly before a word."""
    speech = clip.labels > PAUSE
    if not speech.any():
        return
    level = decibels(np.diff(clip.samples.astype(np.float32), prepend=0))
    smooth, pause = uniform_filter1d(level, 5), binary_erosion(clip.labels == PAUSE, iterations=3, border_value=1)
    least = max(np.percentile(smooth, 3) + 8, np.percentile(level[speech], 90) - 45)
    targets = clip.targets
    for start, end in runs(pause & (smooth > least), bridging=3):
        swell = level[start:end]
        is_smooth = swell.max() < np.median(swell) + 9 and swell[:3].mean() < np.median(swell)
        if end - start in _BREATH_FRAMES and is_smooth and speech[end : end + 50].any():
            targets[start:end] = one_hot(np.array(CLASSES.index("breath")))
    clip.odds = targets


def breaths(clips: Sequence[Clip]) -> list[np.ndarray]:
    """The samples of each that was marked, brought up to full level."""
    parts = (
        clip.samples[start * HOP : end * HOP]
        for clip in clips
        for start, end in runs(binary_dilation(clip.targets[:, CLASSES.index("breath")] > 0, iterations=2))
    )
    return [to_int16(part * np.minimum(3 * np.hanning(len(part)), 1), RATE) for part in parts]
