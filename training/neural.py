"""Sentences read by neural voices: the recorded Japanese is single words, and the recorded English is short."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lipsync_addon.speech.japanese import read_kana

from .clips import Clip, to_int16

PIPER_VOICES = ("ljspeech", "john")
KOKORO_RATE = 24000
JAPANESE_VOICES = ("jf_alpha", "jf_gongitsune", "jf_nezumi", "jf_tebukuro", "jm_kumo", "jm_kumo", "jm_kumo")
ENGLISH_VOICES = ("af_heart", "af_bella", "af_aoede", "af_kore", "af_nicole", "af_sarah", "af_jessica", "af_river")
ENGLISH_VOICES += ("am_michael", "am_fenrir", "am_puck", "am_eric", "am_liam", "am_adam", "am_santa", "bf_emma")
# Mixed into a native voice, these give more speakers.
OTHER_VOICES = ("am_michael", "am_fenrir", "am_puck", "em_alex", "im_nicola", "hm_omega", "bm_lewis", "zm_yunxi")
OTHER_VOICES += ("zm_yunjian", "bm_george", "af_heart", "if_sara", "zf_xiaoxiao", "ff_siwis", "bf_isabella")
# How Kokoro spells Japanese: each rule rewrites a string of this project's phones.
_KOKORO_SPELLING = (
    (r"\b(s|z|ts|sh|ch|jh|\w+ y) uu", r"\1 ɨ"),
    (r"\bn y|\bn(?= i)", "ɲ"),
    (r"hh y|hh(?= i)", "ç"),
    (r"\b([kgbpmtd]|rr) y", r"\1ʲ"),
    (r"\b([kgbpm]|rr) i", r"\1ʲ i"),
    (r"\bz(?= [aeo])", "ʣ"),
    (r"nq(?= [mpb])", "m"),
    (r"nq(?= [kg])", "ŋ"),
    (r"nq(?= [ntdrz])", "n"),
    *zip(
        ("nq", "uu", "sh", "ch", "jh", "ts", "hh", "fu", "rr", "w", "y", "g", " "), (*"ɴɯɕʨʥʦhɸɾβjɡ", ""), strict=True
    ),
)


def japanese(kokoro: Path, readings: Sequence[str], rng: np.random.Generator) -> list[Clip]:
    clips = _in_one_voice(kokoro, [_spell(reading) for reading in readings], JAPANESE_VOICES, rng)
    for clip, reading in zip(clips, readings, strict=True):
        clip.text, clip.words = reading, read_kana(re.sub("[、？ ]", "", reading))
    return clips


def english(kokoro: Path, lines: Sequence[str], rng: np.random.Generator) -> list[Clip]:
    return _in_one_voice(kokoro, lines, ENGLISH_VOICES, rng)


def narrate(piper: Path, lines: Sequence[str], rng: np.random.Generator) -> list[Clip]:
    """English in one of Piper's voices, which are few but ten times as quick as Kokoro's."""
    name = rng.choice(PIPER_VOICES)
    model = piper / piper_model(name)
    config = json.loads(model.with_suffix(".onnx.json").read_text("utf-8"))
    numbers = config["phoneme_id_map"]
    scales = rng.uniform([0.5, 0.85, 0.6], [0.85, 1.15, 1]).astype(np.float32)  # variety, slowness, uneven timing
    clips = []
    for line in lines:
        tokens = [numbers[letter][0] for letter in "_".join(f"^{line}$") if letter in numbers]
        inputs = {"input": np.array([tokens]), "input_lengths": np.array([len(tokens)]), "scales": scales}
        samples = np.pad(_session(model).run(None, inputs)[0].ravel(), 2000)
        clips.append(Clip(name, to_int16(samples, config["audio"]["sample_rate"])))
    return clips


def piper_model(voice: str) -> str:
    return f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"


def _spell(reading: str) -> str:
    def spell_kana(kana: re.Match[str]) -> str:
        text = " ".join(phone for word in read_kana(kana[0]) for phone in word[0])
        for pattern, replacement in _KOKORO_SPELLING:
            text = re.sub(pattern, replacement, text)
        return text

    text = re.sub("[ァ-ヂツ-ヶ]+", spell_kana, re.sub(" (?=[、？ッー])|(?<=ッ) ", "", reading))
    return text.translate(str.maketrans("ッー、？", "ʔː,?")).rstrip(" ,") + "."


@cache
def _session(model: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _in_one_voice(kokoro: Path, lines: Sequence[str], natives: Sequence[str], rng: np.random.Generator) -> list[Clip]:
    numbers = json.loads((kokoro / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    native, other = (
        np.fromfile(kokoro / f"voices/{rng.choice(names)}.bin", np.float32).reshape(-1, 1, 256)
        for names in (natives, OTHER_VOICES)
    )
    # The first half of a style is the timbre, the second the prosody, which stays mostly native.
    share = rng.uniform(-0.2, 0.9) * np.repeat([1, 0.6], 128)
    styles = (native + share * (other - native)).astype(np.float32)
    speed = np.array([rng.uniform(0.8, 1.2)], np.float32)
    clips = []
    for line in lines:
        tokens = [numbers[letter] for letter in line if letter in numbers]
        inputs = {"input_ids": np.array([[0, *tokens, 0]]), "style": styles[len(tokens)], "speed": speed}
        samples = _session(kokoro / "onnx/model.onnx").run(None, inputs)[0].ravel()
        clips.append(Clip("kokoro", to_int16(samples, KOKORO_RATE)))
    return clips
