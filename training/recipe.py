"""The stages, from sources to weights."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise

import numpy as np
import torch

from lipsync_addon.speech.phones import NUMBER, PAUSE

from . import noises, voices
from .batches import Bank, Batches
from .clips import Clip
from .fitting import fit_student, fit_teacher
from .labelling import guess, realign, report
from .models import Student, Teacher
from .sources import Sources

# How often each source is drawn from.
SPEECH = {"english": 28, "learners": 4, "adventure": 6, "kokoro_english": 6, "piper": 7}
SPEECH |= {"russian": 2, "prompts": 3, "acted": 6, "stamps": 5, "untranscribed": 3}
SPEECH |= {"japanese_words": 4, "spoken_mei": 1, "kokoro_japanese": 7, "hurried": 3, "sung": 8, "sung_nitech": 2.5}
SPEECH |= {"disguised": 3.5, "hums": 0.4}
BACKGROUNDS = {"music": 60, "effects": 2, "synthetic": 26, "pauses": 12}
WHISPER = "openai/whisper-small"
TEACHER_BATCH, STUDENT_BATCH = 48, 72
TEACHER_STEPS, STUDENT_STEPS = (400, 800, 1400), 30000
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def vocode(sources: Sources, rng: np.random.Generator, pool: Executor, share: float) -> dict[str, Iterator[Clip]]:
    def pick(**counts: float) -> list[Clip]:
        picked = []
        for name, count in counts.items():
            if usable := [clip for clip in sources[name] if not clip.held_out and clip.labels.max() > PAUSE]:
                picked += [usable[number] for number in rng.integers(len(usable), size=round(count * share))]
        return picked

    def phrases(count: int) -> list[Clip]:
        words = pick(japanese_words=6 * count)
        return [voices.splice(words[first:last]) for first, last in pairwise(range(0, len(words), 6))]

    songs = phrases(500) + pick(kokoro_japanese=350, english=50, prompts=120, acted=150, stamps=250)
    lines = pick(english=260, kokoro_japanese=150, acted=200, japanese_words=300, stamps=200)
    with_m = [clip for clip in pick(acted=300, stamps=500, learners=300) if np.sum(clip.labels == NUMBER["m"]) > 7]
    jobs = {
        "sung": (voices.sing, songs),
        "hurried": (voices.hurry, phrases(1300)),
        "disguised": (voices.disguise, lines),
        "hums": (voices.hum, with_m),
    }
    return {name: pool.map(job, todo, rng.spawn(len(todo)), chunksize=4) for name, (job, todo) in jobs.items()}


def make_batches(sources: Sources, size: int, rng: np.random.Generator) -> Batches:
    def bank(shares: dict[str, float]) -> Bank:
        usable = {
            name: [clip for clip in source if not clip.held_out and clip.labels.max() >= PAUSE]
            for name, source in sources.items()
            if name in shares
        }
        for source in usable.values():
            source.sort(key=lambda clip: clip.speaker)
        return Bank({name: source for name, source in usable.items() if source}, shares, DEVICE)

    return Batches(bank(SPEECH), bank(BACKGROUNDS), size, rng)


def train(sources: Sources, seed: int, pool: Executor, share: float = 1) -> Student:
    """Only `share` of the steps are taken."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    first, second, third, last = (max(round(share * steps), 1) for steps in (*TEACHER_STEPS, STUDENT_STEPS))
    sources["pauses"] = noises.pauses([clip for clip in sources["english"] if not clip.held_out])
    teacher = Teacher(WHISPER).to(DEVICE)
    # Each round gives times to more of the sources, and better ones, for the next to learn from.
    for steps in (first, second):
        fit_teacher(teacher, make_batches(sources, TEACHER_BATCH, rng), steps)
        realign(teacher, sources, pool)
    sources |= {name: list(clips) for name, clips in vocode(sources, rng, pool, share).items()}
    fit_teacher(teacher, make_batches(sources, TEACHER_BATCH, rng), third)
    report(teacher, sources)
    guess(teacher, sources)
    student = Student().to(DEVICE)
    fit_student(student, teacher, make_batches(sources, STUDENT_BATCH, rng), last)
    report(student, sources)
    return student
