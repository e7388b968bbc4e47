"""Japanese speech and song from HTS voices, which report their own phone times."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from lipsync_addon.speech.text.japanese import TO_HIRAGANA, onset_phones
from training.clips import Clip, read_sound
from training.texts import as_said
from training.voices import SCALE, next_degree

_PHONES = {"pau": "sil", "sil": "sil", "br": "sil", "N": "nq", "u": "uu", "U": "uu"}
_PHONES |= {vowel: vowel.lower() for vowel in "aieoAIEO"}
_STEPS = "CCDDEFFGGAAB"


def speak_as_woman(sentences: Iterable[str], rng: np.random.Generator) -> Iterator[Clip]:
    import pyopenjtalk

    voice = Path(pyopenjtalk.__file__).parent / "htsvoice/mei_normal.htsvoice"
    for text in sentences:
        depth = rng.uniform(-0.2, 1)  # 1 is a man's throat and pitch
        style = ["-a", 0.55 + 0.07 * depth, "-fm", -16 * depth, "-r", rng.uniform(0.9, 1.3)]
        yield _render(voice, pyopenjtalk.extract_fullcontext(text), style, as_said(text))


def speak_as_man(debian: Path, sentences: Iterable[str], rng: np.random.Generator) -> Iterator[Clip]:
    import pyopenjtalk

    (voice,) = debian.glob("usr/share/hts-voice/nitech-jp-atr503-m001/*.htsvoice")
    for text in sentences:
        style = ["-a", rng.uniform(0.53, 0.58), "-fm", rng.uniform(-5, 4), "-r", rng.uniform(0.95, 1.3)]
        yield _render(voice, pyopenjtalk.extract_fullcontext(text), style, as_said(text))


def sing(readings: Iterable[str], rng: np.random.Generator) -> Iterator[Clip]:
    import pysinsy

    for reading in readings:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".xml") as score:
            print(_compose(reading, rng), file=score, flush=True)
            rows = [line.split() for line in pysinsy.extract_fullcontext(score.name)]
        # Every phone comes with its note's times. Only the note's end is kept, so that the voice shares it out.
        contexts = [f"-1 {-1 if row[1] == after[1] else row[1]} {row[2]}" for row, after in pairwise([*rows, [0, 0]])]
        depth = rng.uniform(-0.1, 1)
        style = ["-a", 0.55 + 0.07 * depth, "-fm", -15 * depth, "-vp"]
        yield _render(Path(pysinsy.get_default_htsvoice()), contexts, style, reading)


def _compose(reading: str, rng: np.random.Generator) -> str:
    """MusicXML with a note for each mora, and a rest at each comma. Lengths are in sixteenths."""
    notes, degree, key = [("<rest/>", 4, "")], 3, rng.integers(62, 68)
    for phrase in reading.translate(TO_HIRAGANA).split("、"):
        moras = re.findall("[きしちにひみりぎじびぴ][ゃゅょ]|[あいうえおか-ぢつ-もやゆよら-ろわん]", phrase)
        for number, mora in enumerate(moras, 1):
            degree = next_degree(degree, rng)
            octave, semitone = divmod(key + SCALE[degree], 12)
            step = _STEPS[semitone]
            pitch = f"<step>{step}</step><alter>{semitone - _STEPS.index(step)}</alter><octave>{octave - 1}</octave>"
            length = rng.choice([4, 6, 8] if number == len(moras) else [2, 2, 2, 2, 2, 4, 4])
            notes.append((f"<pitch>{pitch}</pitch>", length, f"<lyric><text>{mora}</text></lyric>"))
        notes.append(("<rest/>", 2, ""))
    bars, room = [f'<attributes><divisions>4</divisions></attributes><sound tempo="{rng.integers(95, 190)}"/>'], 16
    for sound, length, lyric in [*notes, ("<rest/>", 16, "")]:
        if not room:
            bars, room = [*bars, ""], 16
        bars[-1] += f"<note>{sound}<duration>{min(length, room)}</duration>{lyric}</note>"
        room -= min(length, room)
    part = "".join(f"<measure>{bar}</measure>" for bar in bars)
    return f'<?xml version="1.0" encoding="UTF-8"?><score-partwise><part id="P1">{part}</part></score-partwise>'


def _render(voice: Path, contexts: list[str], style: list[object], text: str) -> Clip:
    with tempfile.TemporaryDirectory() as folder:
        labels, times, sound = (Path(folder, name) for name in ("in.lab", "out.lab", "out.wav"))
        labels.write_text("\n".join(contexts))
        command = ["hts_engine", "-m", voice, *style, "-g", -6, "-od", times, "-ow", sound, labels]
        subprocess.run([*map(str, command)], check=True)
        return Clip(voice.stem, read_sound(sound), text).label(_spans(times.read_text("latin-1")))


def _spans(labels: str) -> Iterator[tuple[float, float, list[str]]]:
    start = 0.0
    for ticks, name in re.findall(r"(?m)^\d+ (\d+) [^-]+-(\w+)\+", labels):
        if name != "cl":  # a closure belongs to the consonant after it
            yield start, int(ticks) / 1e7, [_PHONES[name]] if name in _PHONES else onset_phones(name)
            start = int(ticks) / 1e7
