"""Scores `find_turns` on assembled conversations, and times it beside the analysis.

    python3 benchmarks/turns.py FOLDER [FOLDER ...] [--conversations 8] [--seed 0] [--cases WORD] [--minutes 5 60]

A folder holds SPEAKER-*.flac at 16 kHz, or is the corpus with an index.tsv that the model was fitted on: then only
the speakers kept aside from the fit are heard. Needs numpy and soundfile.

The score is the share of the speech that falls in turns of its own voice, under the best pairing of names with
speakers. "Mouth alone" is the share in which that voice's mouth is out of its rest at 24 fps, and every other is in
it. No margin is forgiven around a change. The baseline gives everything to one voice.
"""

import argparse
import sys
import time
import tracemalloc
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lipsync_addon.core.arrays import Floats32, Indices, Mask
from lipsync_addon.core.settings import Motion
from lipsync_addon.core.timeline import Signal, Take, Turn
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.core.voices import spoken_by, voices_of
from lipsync_addon.playback import play
from lipsync_addon.speech import analyse
from lipsync_addon.speech.pitch import track
from lipsync_addon.speech.turns import find_turns
from training.voiceprints.conversations import FRAME_RATE, Conversation, assemble, in_a_room, of_one_colour
from training.voiceprints.speakers import RATE, is_kept_aside, read, recordings

HIGH_VOICE = 155  # hertz; a stand-in for the speaker's sex
TARGET = 0.92
FPS, AT_REST = 24, 0.05  # the largest weight of a mouth at rest
SHORT, LONG = 16, 90  # seconds of one speaker, at most


class Case(NamedTuple):
    seconds: tuple[int, ...]  # for each voice, at most
    alike: bool = False
    room: bool = False
    one_colour: bool = False
    overlap: float = 0


CASES = {
    "Two": Case((SHORT,) * 2),
    "Two of like pitch": Case((SHORT,) * 2, alike=True),
    "Three": Case((SHORT,) * 3),
    "Four": Case((SHORT,) * 4),
    "Two, one with a single turn": Case((SHORT, 3)),
    "Two of like pitch, room": Case((SHORT,) * 2, alike=True, room=True),
    "Three, room": Case((SHORT,) * 3, room=True),
    "Four, room": Case((SHORT,) * 4, room=True),
    "Two of like pitch, room, equalised": Case((SHORT,) * 2, alike=True, room=True, one_colour=True),
    "Two, overlapping by 0.5 s": Case((SHORT,) * 2, overlap=0.5),
    "Eight": Case((SHORT,) * 8),
    "Long: three, room": Case((LONG,) * 3, room=True),
    "Long: two of like pitch, one rare, room": Case((LONG, 8), alike=True, room=True),
    "Long: three, one rare, room": Case((LONG, LONG, 8), room=True),
}


class Speaker(NamedTuple):
    samples: Floats32
    is_high: bool


def speakers_in(folder: Path) -> list[Speaker]:
    found = []
    for name, paths in recordings(folder).items():
        if paths[0].suffix == ".flac" or (is_kept_aside(name) and name.startswith("librispeech")):
            samples = read(paths, LONG)
            hertz = track(samples[: 8 * RATE], RATE).values
            if len(samples) > 4 * RATE:
                found.append(Speaker(samples, np.median(hertz[hertz > 0]) > HIGH_VOICE))
    return found


def conversation(case: Case, speakers: Sequence[Speaker], random: Generator) -> Conversation | None:
    """None if the speakers have not said enough for this case."""
    left, chosen = [speakers[index] for index in random.permutation(len(speakers))], []
    for seconds in case.seconds:
        for index, speaker in enumerate(left):
            has_enough = seconds < LONG or len(speaker.samples) >= LONG * RATE
            if has_enough and not (case.alike and chosen and speaker.is_high != chosen[0].is_high):
                chosen.append(left.pop(index))
                break
        else:
            return None
    voices = [speaker.samples[: seconds * RATE] for speaker, seconds in zip(chosen, case.seconds, strict=True)]
    talk = assemble(of_one_colour(voices) if case.one_colour else voices, random, overlap=case.overlap)
    return talk._replace(samples=in_a_room(talk.samples, random)) if case.room else talk


def right_frames(turns: Sequence[Turn], speaking: Mask) -> Mask:
    """[voice, frame]: where a voice speaks and has the turn."""
    found, voices = _found(turns, speaking.shape[1]), np.arange(len(speaking))
    shared = np.array([speaking[:, found == name].sum(axis=1) for name in voices])  # [name, voice]
    pairings = np.array(list(permutations(voices)))
    return speaking & (found == pairings[shared[pairings, voices].sum(axis=1).argmax()][:, None])


def alone_frames(take: Take, right: Mask) -> Mask:
    """Of the frames that are `right`, those in which only the mouth of their own turn moves."""
    moving, times = np.zeros_like(right), np.arange(right.shape[1]) / FRAME_RATE
    for voice in voices_of(take):
        frames = play(spoken_by(take, [voice]), Motion(), FPS)
        weights = np.max([frames.channels[shape] for shape in SHAPES], axis=0)
        moving[int(voice) - 1] = np.interp(times * FPS - frames.first, np.arange(len(frames)), weights) > AT_REST
    own = moving[_found(take.turns, len(times)), np.arange(len(times))]
    return right & own & (moving.sum(axis=0) == 1)


def _found(turns: Sequence[Turn], frames: int) -> Indices:
    """The number of each frame's voice, from 0, or -1."""
    found = np.full(frames, -1)
    for turn in turns:
        found[round(turn.start * FRAME_RATE) : round(turn.end * FRAME_RATE)] = int(turn.voice) - 1
    return found


def score(name: str, talks: Sequence[Conversation]) -> str:
    shares, mouths, least, baselines, overlapped, times = [], [], [], [], [], np.zeros(2)
    for samples, _, speaking in talks:
        began = time.process_time()
        take = analyse(samples, RATE)
        analysed = time.process_time()
        turns = find_turns(samples, RATE, take, len(speaking))
        times += (time.process_time() - analysed, analysed - began)
        right, spoken = right_frames(turns, speaking), speaking.sum(axis=1)
        shares.append(right.sum() / spoken.sum())
        mouths.append(alone_frames(replace(take, turns=turns), right).sum() / spoken.sum())
        least.append(right[spoken.argmin()].sum() / max(spoken.min(), 1))
        baselines.append(spoken.max() / spoken.sum())
        if not (alone := speaking.sum(axis=0) < 2).all():
            overlapped.append(right[:, alone].sum() / speaking[:, alone].sum())
    seconds = sum(len(talk.samples) for talk in talks) / RATE
    right = f"{np.mean(shares):.1%}" + (f" ({np.mean(overlapped):.1%} outside overlaps)" if overlapped else "")
    return (
        f"| {name} | {seconds / len(talks):.0f} | {right} | {np.mean(mouths):.1%} "
        f"| {sum(share >= TARGET for share in mouths)} of {len(talks)} | {np.mean(least):.0%} "
        f"| {np.mean(baselines):.0%} | {1000 * times[0] / seconds:.1f} | {1000 * times[1] / seconds:.1f} |"
    )


def scaling(talk: Conversation, minutes: Sequence[float]) -> None:
    """One conversation and its analysis, repeated to each length."""
    take, seconds = analyse(talk.samples, RATE), len(talk.samples) / RATE
    for length in minutes:
        repeats = max(round(length * 60 / seconds), 1)
        copies = [take.shifted(repeat * seconds) for repeat in range(repeats)]
        pitch = Signal(np.concatenate([copy.pitch.times for copy in copies]), np.tile(take.pitch.values, repeats))
        whole = replace(take, cues=tuple(cue for copy in copies for cue in copy.cues), pitch=pitch)
        samples, speaking = np.tile(talk.samples, repeats), np.tile(talk.speaking, repeats)
        began = time.process_time()
        turns = find_turns(samples, RATE, whole, len(speaking))
        spent = time.process_time() - began
        tracemalloc.start()
        find_turns(samples, RATE, whole, len(speaking))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{repeats * seconds / 60:.0f} minutes: {1000 * spent / (repeats * seconds):.2f} ms of CPU a second, "
            f"{peak / 1e6:.0f} MB, {right_frames(turns, speaking).sum() / speaking.sum():.1%} right"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--conversations", type=int, default=8, help="for each case")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", default="", help="only those with this in their name")
    parser.add_argument("--minutes", type=float, nargs="*", default=[], help="lengths to time")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        speakers = speakers_in(folder)
        print(f"{folder.name}: {len(speakers)} speakers\n")
        print("| Voices | Seconds | Right | Mouth alone | At 92% | Rarest voice | Baseline | ms/s | Analysis ms/s |")
        print("|---" * 9 + "|")
        for number, (name, case) in enumerate(CASES.items()):
            if arguments.cases in name:
                random = np.random.default_rng([arguments.seed, number])
                made = [conversation(case, speakers, random) for _ in range(arguments.conversations)]
                if talks := [talk for talk in made if talk]:
                    print(score(name, talks), flush=True)
        random = np.random.default_rng(arguments.seed)
        if arguments.minutes and (talk := conversation(CASES["Four, room"], speakers, random)):
            scaling(talk, arguments.minutes)


if __name__ == "__main__":
    main()
