"""From samples, and perhaps a transcript, to a take."""

from dataclasses import replace

from ..core.messages import LipSyncError
from ..core.timeline import MAX_HOURS, MAX_SECONDS, Signal, Take, Vocalisation
from ..core.vocalisations import BREATH, cues_of
from . import vocalisations
from .decoding import REST, choose_visemes, make_cues, make_curves, make_phones
from .effort import measure_effort
from .features import FRAME_RATE, Samples, brightness_of, frame_times
from .guidance import follow
from .hearing import Progress, Spread, hear, one_by_one
from .masking import doubt_pauses, rule_out_instruments, sing_through
from .pitch import track
from .recognition import recognise
from .text import read
from .text.acting import acting_in
from .words import make_amounts, make_moods, make_questions, make_turns, make_words

LOWEST_RATE, HIGHEST_RATE = 4000, 768000


def analyse(
    samples: Samples,
    rate: float,
    transcript: str | None = None,
    progress: Progress | None = None,
    *,
    language: str = "auto",
    spread: Spread = one_by_one,
) -> Take:
    """The take of `samples`, which are [sample] or [sample, channel], floats or signed integers.

    `language` is the transcript's. `progress` is called with the share done, from 0 to 1; an exception that it raises
    stops the analysis. A sound without a voice has no cues.
    """
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise LipSyncError("Cannot analyse sound at {rate} samples a second", rate=rate)
    if len(samples) > MAX_SECONDS * rate:
        raise LipSyncError("The sound is longer than {hours} hours: split it", hours=MAX_HOURS)

    def stage(start: float, end: float) -> Progress:
        return lambda share: progress(start + (end - start) * share) if progress else None

    script = read(transcript or "", language)
    heard_by = 0.75 if script.words else 0.85
    heard = hear(samples, rate, stage(0, heard_by), spread)
    probabilities, level = heard.probabilities, heard.level
    doubt_pauses(probabilities, level)
    followed = follow(probabilities, script, stage(heard_by, 0.9))
    rule_out_instruments(probabilities, level, followed.settled)
    pitch = track(samples, rate)
    sounds = vocalisations.find(heard, pitch, script, followed)
    guesses = recognise(probabilities, followed.settled, stage(0.9 if script.words else heard_by, 0.95))
    sing_through(probabilities, level)
    visemes = choose_visemes(probabilities)
    for first, end, kind, _ in sounds:
        if kind != BREATH:
            visemes[first:end] = REST
    acting, times = acting_in(transcript or "", script), frame_times(len(level))
    take = Take(
        make_cues(visemes, probabilities),
        notes=tuple(followed.notes),
        words=make_words(visemes, followed.words, guesses),
        phones=make_phones(visemes, probabilities),
        turns=make_turns(sorted([*followed.words, *(each for each in sounds if each.written >= 0)]), script),
        pitch=pitch,
        amounts=make_amounts(followed.words, script),
        moods=make_moods(followed.words, acting),
        questions=make_questions(followed.words, acting),
        level=Signal(times, level.astype(float)),
        brightness=Signal(times, brightness_of(heard.wide)),
        vocalisations=tuple(
            Vocalisation(
                first / FRAME_RATE, end / FRAME_RATE, kind, kind not in (BREATH, script.vocalisations.get(written))
            )
            for first, end, kind, written in sounds
        ),
    )
    voiced = [cue for sound in take.vocalisations for cue in cues_of(sound, take)]
    take = replace(
        take,
        cues=tuple(sorted([*(take.cues or ()), *voiced])),
        curves=make_curves(visemes, probabilities, level, voiced),
        effort=measure_effort(heard.wide, take),
    )
    stage(0, 1)(1)
    return take
