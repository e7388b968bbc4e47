"""Imitates laughs, sobs and their kin, of which few recordings may be trained on.

Each is a list of calls. A call is vocoded from a real vowel or cry, or else cut from a real cry or breath.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lipsync_addon.speech.phones import NUMBER
from training.clips import HOP, RATE, Clip, decibels, to_int16
from training.vocalisations import marked
from training.voices import Voice

_VOWELS = [NUMBER[phone] for phone in ("aa", "ae", "ah", "ao", "eh", "ih", "a", "e", "i", "o", "u")]
_VOCODED_SHARE = 0.7  # of the kinds that can be cut from recordings


class Call(NamedTuple):
    """The contours are knots, evenly spread."""

    frames: float
    gap: float
    decibels: Sequence[float]
    semitones: Sequence[float] = (0,)  # above the speaking voice
    voicing: Sequence[float] = (0,)  # from breath alone at 0


Between = Callable[[float, float], float]


def _breath_in(between: Between, loudness: float, frames: float = 30, semitones: float = 14) -> Call:
    squeak = max(between(-1.2, 0.8), 0)
    swell = loudness + np.array([-25, -7, -2, 0, -14])
    return Call(frames * between(0.6, 1.5), between(2, 25), list(swell), (semitones, semitones + 3), (0, squeak))


def _laugh(between: Between) -> Iterator[Call]:
    beat, height, voiced, hiss = between(14, 27), between(1, 19), min(between(-0.1, 2), 1), between(-22, -5)
    for _ in range(int(between(1, 3.6))):
        fall, fading = between(-0.3, 1.3), between(0, 2.2)
        for number in range(int(between(3, 10))):
            pitch, loud = height - fall * number + between(-1.5, 1.5), between(-4, 0) - fading * number
            frames = beat * between(0.8, 1.2) * (between(1, 2.5) if number == 0 else 1)
            swell = loud + np.array([hiss - 8, hiss, 0, -1, -8, hiss - between(0, 15)])
            tune = (pitch, pitch + between(0, 3), pitch - between(0, 5))
            yield Call(frames, between(0, 4), list(swell), tune, (0, 0, voiced, voiced, 0.7 * voiced, 0))
        if between(0, 1) < 0.6:
            yield _breath_in(between, between(-18, -3), semitones=height + 5)


def _scream(between: Between) -> Iterator[Call]:
    pitch = between(11, 30)
    for _ in range(int(between(1, 2.3))):
        tune = [pitch - between(2, 9), *(pitch + between(-1.5, 1.5) for _ in range(5)), pitch - between(1, 12)]
        yield Call(between(50, 220), between(15, 40), (-12, 0, 0, -1, 0, -2, -5, -25), tune, (between(0.5, 1),))


def _sob(between: Between) -> Iterator[Call]:
    height = between(5, 19)
    for _ in range(int(between(1, 3.8))):
        if between(0, 1) < 0.7:
            tune = [height + between(-2, 2) - fall for fall in (3, 0, 0, 1, 2, 3, 6)]
            swell = [-15, *(between(-8, 0) for _ in range(7)), -18]
            yield Call(between(40, 140), between(0, 10), swell, tune, (0.3, 1, between(0.4, 1), 1, 0.2))
        for _ in range(int(between(0, 5))):
            loud, pitch = between(-14, -2), height + between(-4, 1)
            swell = [loud - 14, loud, loud - 6, loud - 22]
            yield Call(between(9, 24), between(0, 10), swell, (pitch, pitch - 3), (0, between(0, 1), 0))
        for _ in range(int(between(1, 3))):
            yield _breath_in(between, between(-14, 0), 22, height + 4)


def _sigh(between: Between) -> Iterator[Call]:
    if between(0, 1) < 0.5:
        yield _breath_in(between, between(-16, -4), 65)._replace(voicing=(0,))
    voiced, pitch = max(between(-0.5, 0.8), 0), between(0, 9)
    swell = (-15, 0, -2, -5, -9, -14, -22, -32)
    yield Call(between(60, 170), 0, swell, (pitch, pitch - 5, -4), (0, voiced, 0.6 * voiced, 0, 0))


def _gasp(between: Between) -> Iterator[Call]:
    yield _breath_in(between, 0, 40, between(5, 18))


def _pant(between: Between) -> Iterator[Call]:
    beat, voiced, inward = between(13, 55), max(between(-0.6, 0.6), 0), between(-12, 0)
    for _ in range(int(between(3, 3 + 150 / beat))):
        yield Call(beat * between(0.9, 1.4), between(1, 8), (-14, 0, -3, -10, -22), (4, -1), (0, voiced, 0, 0))
        yield _breath_in(between, inward, 0.8 * beat)._replace(gap=between(1, 8), voicing=(0,))


def _yawn(between: Between) -> Iterator[Call]:
    yield _breath_in(between, between(-18, -3), 90)._replace(voicing=(0,))
    pitch, voiced = between(5, 18), between(0.4, 1)
    tune = (pitch - 3, pitch, pitch - between(1, 4), pitch / 2, 0, between(-10, -2))
    yield Call(between(90, 230), 0, (-18, -4, 0, -1, -4, -10, -26), tune, (0.4, voiced, voiced, voiced, 0.3, 0))


def _cough(between: Between) -> Iterator[Call]:
    for number in range(int(between(1, 4.5))):
        swell = np.array([0, -2, -7, -11, between(-15, -4), -18, -32]) - between(0, 4) * number
        pitch = between(2, 12)
        yield Call(between(18, 42), between(2, 22), list(swell), (pitch, pitch - 5), (0.4, 0, 0, between(0, 0.8), 0))


def _roar(between: Between) -> Iterator[Call]:
    pitch = between(-16, 2)
    yield Call(between(60, 250), 0, (-18, -2, 0, -2, -1, -8, -28), (pitch - 4, pitch, pitch - 6), (between(0.3, 0.9),))


_CALLS = {"laugh": _laugh, "scream": _scream, "sob": _sob, "sigh": _sigh, "gasp": _gasp, "pant": _pant}
_CALLS |= {"yawn": _yawn, "cough": _cough, "roar": _roar}
_SHARES = np.array([30, 8, 15, 11, 5, 9, 9, 10, 3]) / 100


def _contour(knots: Sequence[float], length: int) -> np.ndarray:
    return np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots)


def _vocoded(calls: list[Call], kind: str, clip: Clip, rng: np.random.Generator) -> np.ndarray:
    import pyworld

    voice = Voice(clip, rng)

    def contour(knots: Iterable[Sequence[float]], rest: float) -> np.ndarray:
        parts = ((_contour(each, int(call.frames)), int(call.gap)) for each, call in zip(knots, calls, strict=True))
        return np.concatenate([np.pad(part, (0, gap), constant_values=rest) for part, gap in parts])

    level, semitones = contour((c.decibels for c in calls), -70), contour((c.semitones for c in calls), 0)
    voicing = contour((call.voicing for call in calls), 0)
    heard = decibels(clip.samples)
    vowels = np.flatnonzero(np.isin(clip.labels, _VOWELS) if clip.odds is None else heard > heard.max() - 10)
    mouths = voice.envelope[rng.choice(vowels if len(vowels) else [heard.argmax()], 3)]  # [mouth, bin]
    shares = np.exp([voice.wander(len(level), 20) for _ in mouths]).T
    envelope, bins = shares @ mouths / shares.sum(axis=1, keepdims=True), np.arange(mouths.shape[1])
    throat = rng.uniform(0.5, 0.85) if kind == "roar" else rng.uniform(0.88, 1.2)
    envelope, height = envelope[:, np.minimum(bins / throat, bins[-1]).astype(int)], bins / len(bins)
    # Breath has wide formants and no bass, and a raised voice is bright.
    breath = gaussian_filter1d(envelope, rng.uniform(2, 12), axis=1) + rng.uniform(0, 5) * np.minimum(3 * height, 1)
    breath -= rng.uniform(1, 7) * np.exp(-((height / rng.uniform(0.04, 0.12)) ** 2))
    envelope += rng.uniform(-1, 4 if kind == "scream" else 2) * np.minimum(5 * height, 1)
    power = np.exp(breath + np.minimum(2 * voicing, 1)[:, None] * (envelope - breath))
    power *= (10 ** ((level + voice.wander(len(level), 1.5)) / 10) / power.sum(axis=1))[:, None]
    roughness = rng.uniform(0, 1.2 if kind in ("scream", "roar", "cough") else 0.4)
    semitones += 0.5 * voice.wander(len(level), 4) + roughness * rng.normal(size=len(level))
    pitch = np.clip(min(voice.usual_pitch, 260) * 2 ** (semitones / 12), 42, 1500) * (voicing > 0.15)
    noisiness = np.clip(1 - voicing[:, None] * (1 - height) ** rng.uniform(0.3, 3), 0.02, 0.999) ** 1.5
    samples = pyworld.synthesize(pitch, np.ascontiguousarray(power), noisiness, RATE, 10.0)
    return np.asarray(samples * (1 + 0.5 * roughness * voice.wander(len(samples), rng.uniform(15, 60))))


def _spliced(calls: list[Call], cry: np.ndarray, breaths: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """With no vocoder for the network to recognise. A part is played faster to raise its pitch."""
    parts, first, middle = [], int(rng.integers(len(breaths))), decibels(cry).argmax() * HOP
    for call in calls:
        size, breath = int(call.frames) * HOP, breaths[(first + int(rng.integers(3))) % len(breaths)]
        places = np.cumsum(2 ** ((_contour(call.semitones, size) - calls[0].semitones[0]) / 12))
        voiced = _to_and_fro(cry[max(middle - 5 * HOP, 0) :][: 25 * HOP], places + rng.integers(4 * HOP))
        hiss = _to_and_fro(breath[len(breath) // 5 : -len(breath) // 5], np.arange(size) * rng.uniform(0.85, 1.15))
        part = hiss + np.minimum(1.5 * _contour(call.voicing, size), 1) * (voiced - hiss)
        parts.append(np.pad(part * 10 ** (_contour(call.decibels, size) / 20), (0, int(call.gap) * HOP)))
    return np.concatenate(parts)


def _to_and_fro(samples: np.ndarray, places: np.ndarray) -> np.ndarray:
    looped = np.r_[samples, samples[::-1]] / (samples.std() + 1)
    return np.interp(places % len(looped), np.arange(len(looped)), looped)


def imitate(
    speech: Sequence[Clip], cries: Sequence[Clip], breaths: Sequence[np.ndarray], count: int, rng: np.random.Generator
) -> Iterator[Clip]:
    for kind in rng.choice(list(_CALLS), count, p=_SHARES).tolist():
        calls, cry = list(_CALLS[kind](rng.uniform)), cries[int(rng.integers(len(cries)))]
        if kind in ("scream", "roar") or rng.random() < _VOCODED_SHARE:
            clip = speech[int(rng.integers(len(speech)))]
            excerpt = Clip(clip.speaker, clip.samples[: 200 * HOP], labels=clip.labels[:200])
            samples = _vocoded(calls, kind, cry if rng.random() < 0.3 else excerpt, rng)
        else:
            samples = _spliced(calls, cry.samples, breaths, rng)
        yield marked(f"imitation-{rng.integers(10**9)}", to_int16(samples, RATE), kind)
