"""The stages, from sources to weights. Each leaves a checkpoint in the cache."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from lipsync_addon.speech.network import TAPPED
from lipsync_addon.speech.phones import PAUSE
from training import checkpoints, examples, noises, teaching, vocalisations, whisper
from training.examples import Examples, Scene
from training.fitting import fit
from training.models import Encoder, Head
from training.processes import once_apart
from training.scenes import Bank, Banks, Scenes
from training.sources import Sources, chance

# How often each source is drawn from.
TIMED = {"english": 40, "russian": 2.5, "acted": 3, "japanese_man": 2.5, "japanese_woman": 1.5, "japanese_words": 3}
TIMED |= {"run_together": 5}
TAUGHT = {"common_voice": 20, "learners": 2, "prompts": 2, "stamps": 5, "syllables": 1.5, "foreign_words": 4}
SPEECH = TIMED | TAUGHT | {"scraps": 6, "disguised": 2, "hums": 0.5}
SONG = {"sung_english": 22.0, "sung_japanese": 17, "sung_sentences": 34, "sung_words": 15, "japanese_songs": 12}
VOCALISATIONS = {"cries_in_speech": 35.0, "imitations_in_speech": 65}
BACKGROUNDS = {"music": 28.0, "melodies": 10, "bands": 10, "backings": 9, "instruments": 17, "effects": 2}
BACKGROUNDS |= {"synthetic": 14, "pauses": 10}
BACKINGS = {"bands": 32.0, "backings": 28, "melodies": 24, "music": 12, "instruments": 4}
SOLOS = {"instruments": 70.0, "melodies": 30}

# For each kind of scene: how many, and into how many windows they are cut in turn.
SCENES = {"talk": (9200, (1, 2, 8, 2, 4)), "vocalisations": (1200, (1, 2, 4, 8))}
SCENES |= {"sung": (2600, (1, 2)), "drawled": (2800, (1, 2)), "music": (400, (1, 2))}
PASSES = 3
TEACHER_TAPPED, TEACHER_SCENES, TEACHER_PASSES = (0, 8, 14, 19), 400, (7, 2)
TEACHER_SPEECH = TIMED | {"english": 20, "russian": 7, "acted": 7}
_CALIBRATING_SCENES = 12


def banks(sources: Sources, speech: Mapping[str, float]) -> Banks:
    def bank(shares: Mapping[str, float]) -> Bank:
        usable = {
            name: [clip for clip in sources[name] if not clip.held_out and clip.labels.max() >= PAUSE]
            for name in shares
            if name in sources
        }
        return Bank({name: sorted(clips, key=lambda clip: clip.speaker) for name, clips in usable.items()}, shares)

    spoken = bank(speech)
    # The teacher comes before what is derived, and hears only talk.
    derived = [bank(shares) if set(shares) <= set(sources) else spoken for shares in (SONG, VOCALISATIONS)]
    return Banks(spoken, derived[0], derived[1], bank(BACKGROUNDS), bank(BACKINGS), bank(SOLOS))


def _scene(drawn: Banks, kind: str, seed: int, number: int) -> Scene:
    return Scenes(drawn, chance(seed, f"{kind} {number}"))(kind)


def _encoder(size: str, tapped: Sequence[int], drawn: Banks, seed: int) -> Encoder:
    encoder = whisper.load(size, tapped)
    features = np.stack([_scene(drawn, "talk", seed, number)[0] for number in range(_CALIBRATING_SCENES)])
    encoder.calibrate(torch.from_numpy(features))
    return encoder


def teach(sources: Sources, cache: Path, seed: int) -> None:
    """The teacher learns the timed speech and aligns the rest. It then learns that too, and labels it again."""
    clips = [clip for name in TAUGHT for clip in sources[name]]

    def labels() -> list[tuple[np.ndarray, np.ndarray | None]]:
        drawn = banks(sources, TEACHER_SPEECH)
        encoder = once_apart(cache / "small.pickle", lambda: _encoder("small", TEACHER_TAPPED, drawn, seed))
        timed = examples.encoded(encoder, partial(_scene, drawn, "talk", seed), TEACHER_SCENES, (2,), cache / "timed")
        states = teaching.states_of(encoder, clips, cache / "taught.npy")
        torch.manual_seed(seed)
        head, aligned = Head(encoder.channels), list[Examples]()
        for number, passes in enumerate(TEACHER_PASSES):
            path = cache / f"teacher_{number}.pickle"
            head = once_apart(path, partial(fit, head, timed + aligned, passes, seed, path.with_suffix(".step")))
            followed = teaching.teach(head, states, clips)
            aligned = teaching.as_examples(states, clips, followed)
            print(f"The text was followed in {sum(map(np.any, followed))} of {len(clips)} clips", flush=True)
        return [(clip.labels, clip.odds) for clip in clips]

    for clip, taught in zip(clips, checkpoints.once(cache / "labels.pickle", labels), strict=True):
        clip.labels, clip.odds = taught
    for clip in (*sources["english"], *sources["russian"], *sources["acted"], *sources["common_voice"]):
        vocalisations.mark_breaths(clip)
    sources["pauses"] = noises.pauses([c for c in sources["english"] + sources["common_voice"] if not c.held_out])


def encode(sources: Sources, cache: Path, seed: int) -> tuple[Encoder, list[Examples]]:
    drawn = banks(sources, SPEECH)
    encoder = once_apart(cache / "tiny.pickle", lambda: _encoder("tiny", TAPPED, drawn, seed))
    found = []
    for kind, (count, cuts) in SCENES.items():
        found += examples.encoded(encoder, partial(_scene, drawn, kind, seed), count, cuts, cache / kind)
    return encoder, found


def learn(encoder: Encoder, found: Sequence[Examples], cache: Path, seed: int) -> Head:
    torch.manual_seed(seed)
    return fit(Head(encoder.channels), found, PASSES, seed, cache / "head.step")
