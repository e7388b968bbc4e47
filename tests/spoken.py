"""A line with known words, so that tests of directing do not hang on what the analyser hears."""

import numpy as np

from lipsync_addon.core.timeline import Cue, Signal, Turn, Word
from lipsync_addon.core.visemes import CONSONANTS, VOWELS

SHAPES_OF = {"map": ("PP", "aa", "PP"), "nap": ("nn", "aa", "PP"), "too": ("DD", "ou"), "sea": ("SS", "ih")}


def line_of(text, start=0.5):
    """The layers of a take in which each word lasts 0.4 s, and a comma is a pause as long."""
    cues, words = [], []
    for place, word in enumerate(text.split()):
        first = round(start + 0.4 * place, 3)
        if shapes := SHAPES_OF.get(word):
            edges = [
                round(first + offset, 3) for offset in ((0, 0.08, 0.32, 0.4) if len(shapes) > 2 else (0, 0.1, 0.4))
            ]
            cues += map(Cue, edges, edges[1:], shapes)
            words.append(Word(edges[0], edges[-1], word))
    times = np.arange(0, words[-1].end + 0.5, 0.01)
    return {"cues": tuple(cues), "words": tuple(words), "level": Signal(times, np.full(len(times), -20.0))}


def two_voices():
    """Voice 1 says "map" at 0.5 s and at 4.5 s, and voice 2 "too" at 2.5 s."""
    turns = Turn(0.5, 1.3, "1"), Turn(2.5, 3.3, "2"), Turn(4.5, 4.9, "1")
    return line_of("map nap , , , too too , , , map") | {"turns": turns}


def monologue(seconds, accent=5):
    """Phrases of nine words, 3.3 s apart. The fifth word of each is higher by `accent` semitones."""
    starts = [0.5 + 3.3 * phrase + 0.3 * word for phrase in range(int(seconds / 3.3)) for word in range(9)]
    cues = (each for at in starts for each in (Cue(at, at + 0.1, "DD"), Cue(at + 0.1, at + 0.3, "aa")))
    times = np.arange(0, seconds, 0.01)
    pitch = Signal(times, 120 * 2 ** (accent / 12 * (abs((times - 0.5) % 3.3 - 1.35) < 0.15)))
    return {"cues": tuple(cues), "words": tuple(Word(at, at + 0.3, "da") for at in starts), "pitch": pitch}


def babble(seconds):
    """Random syllables of all the shapes, as quick as speech."""
    rng, cues, time = np.random.default_rng(0), [], 0.5
    while time < seconds - 0.5:
        for shapes, lengths in ((("PP", "DD", *CONSONANTS), (0.06, 0.11)), (VOWELS, (0.07, 0.2))):
            cues.append(Cue(time, time := round(time + rng.uniform(*lengths), 2), str(rng.choice(shapes))))
    return {"cues": tuple(cues)}
