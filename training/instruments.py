"""Tunes and backing bands on sampled instruments. A saxophone or a violin is the music most easily taken for song."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.clips import RATE, Clip, read_sound, to_int16
from training.voices import SCALE, next_degree

_SECONDS, _TICKS = 8, 960  # of a tune; in a second
_LENGTH = _SECONDS * _TICKS
# General MIDI programs, without the voices and the effects. Those that hold a note as a singer does count thrice.
_PROGRAMS = [program for program in range(112) if program not in (52, 53, 54, 85, 91)]
_LEADS = _PROGRAMS + 2 * [*range(16, 24), 29, 30, *range(40, 44), *range(56, 85), 109, 110, 111]
_CHORDS = [*range(6), *range(16, 22), *3 * [*range(24, 31)], 48, 49, 61, 62, 81, 88, 89, 90, 105]
_BASSES, _KITS = range(32, 40), (0, 8, 16, 24, 25, 32, 40)
_MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])
_VIBRATO, _REVERB, _SILENCE = 1, 91, 120  # controllers
_DRUM_CHANNEL, _KICK, _SNARES, _TIMEKEEPERS, _CRASH = 9, 36, (37, 38, 39, 40), (42, 42, 44, 46, 51, 54, 70), 49


class Part(NamedTuple):
    channel: int
    program: int
    notes: list[tuple[int, int, int]]  # start, length and pitch


Composer = Callable[[np.random.Generator], Iterator[Part]]


def tune(rng: np.random.Generator) -> Iterator[Part]:
    """One to three lines, each slower and lower than the last."""
    key, beat = int(rng.integers(50, 78)), _TICKS // int(rng.choice([2, 3, 4, 6]))
    for channel in range(rng.integers(1, 4)):
        program = int(rng.choice(_PROGRAMS if channel else _LEADS))
        yield Part(channel, program, _melody(key - 12 * channel, beat * (channel + 1), rng))


def band(rng: np.random.Generator) -> Iterator[Part]:
    """Chords, and most often a bass and drums; sometimes a solo."""
    key, tick = int(rng.integers(45, 57)), round(_TICKS * 15 / rng.uniform(70, 165))  # a tick is a sixteenth note
    ticks = np.arange(_LENGTH // tick)
    degrees = rng.choice([0, 0, 1, 3, 3, 4, 4, 5, 5], len(ticks))[ticks // rng.choice([8, 16]), None] + [0, 2, 4, 7, 9]
    chords = key + _MAJOR[degrees % 7] + 12 * (degrees // 7)

    def rhythm() -> list[tuple[int, int]]:
        bar = (np.arange(16) % rng.choice([2, 4, 8, 16]) == 0) | (rng.random(16) < rng.uniform(0, 0.3))
        starts = np.flatnonzero(bar[ticks % 16])
        return list(zip(starts, np.diff(starts, append=len(ticks)) * tick, strict=True))

    for channel in range(rng.integers(1, 4)):
        strum, octave, broken = int(rng.integers(14)), 12 * rng.integers(2), rng.random() < 0.3
        notes = [
            (start * tick + string * strum, length, pitch + octave)
            for start, length in rhythm()
            for string, pitch in enumerate(rng.choice(chords[start], 1) if broken else chords[start])
        ]
        yield Part(channel, int(rng.choice(_CHORDS)), notes)
    if rng.random() < 0.8:
        yield Part(3, int(rng.choice(_BASSES)), [(at * tick, length, chords[at, 0] - 12) for at, length in rhythm()])
    if rng.random() < 0.3:
        yield Part(4, int(rng.choice(_LEADS)), _melody(key + 12, 2 * tick, rng))
    if rng.random() < 0.8:
        hits = {
            _KICK: np.array(rhythm())[:, 0],
            rng.choice(_SNARES): ticks[4::8],
            _CRASH: ticks[rng.integers(64) :: 64],
        }
        hits[rng.choice(_TIMEKEEPERS)] = ticks[:: rng.choice([1, 2, 2, 4])]
        notes = [(start * tick, tick, drum) for drum, starts in hits.items() for start in starts.tolist()]
        yield Part(_DRUM_CHANNEL, int(rng.choice(_KITS)), notes)


def _melody(key: int, beat: int, rng: np.random.Generator) -> list[tuple[int, int, int]]:
    notes, start, degree = [], 0, 3
    while start < _LENGTH:
        length, degree = beat * int(rng.choice([1, 1, 1, 2, 2, 4])), next_degree(degree, rng)
        if rng.random() < 0.9:
            notes.append((start, length, key + SCALE[degree]))
        start += length
    return notes


def play(debian: Path, compose: Composer, count: int, rng: np.random.Generator) -> list[Clip]:
    import mido

    events = []
    for begin in range(0, count * _LENGTH, _LENGTH):
        for channel, program, notes in compose(rng):
            events.append((begin, mido.Message("program_change", channel=channel, program=program)))
            for control in (_SILENCE, _VIBRATO, _REVERB):
                value = rng.integers(90 if control == _REVERB or compose is tune else 20)
                events.append((begin, mido.Message("control_change", channel=channel, control=control, value=value)))
            force = rng.integers(60, 110)
            for start, length, pitch in notes:
                note = mido.Message("note_on", channel=channel, note=pitch, velocity=force + rng.integers(-12, 13))
                ends = np.minimum([start, start + length - 1], _LENGTH - 1) + begin
                events += zip(ends, (note, note.copy(velocity=0)), strict=True)
    events.sort(key=lambda event: event[0])
    waits = np.diff([time for time, _ in events], prepend=0).tolist()
    track = mido.MidiTrack(message.copy(time=wait) for (_, message), wait in zip(events, waits, strict=True))
    track.append(mido.MetaMessage("end_of_track", time=_LENGTH))
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "tunes.mid"), Path(folder, "tunes.wav")
        mido.MidiFile(ticks_per_beat=_TICKS // 2, tracks=[track]).save(score)
        samples = debian / "usr/share/sounds/sf2/FluidR3_GM.sf2"
        subprocess.run(["fluidsynth", "-niq", "-r", str(RATE), "-F", sound, samples, score], check=True)
        tunes = read_sound(sound)[: count * _SECONDS * RATE].reshape(count, -1)
    return [Clip("instruments", to_int16(sound, RATE), str(number)).label([]) for number, sound in enumerate(tunes)]
