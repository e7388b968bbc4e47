"""One dialogue, as people and programs lay it out."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon.speech.text import read
from lipsync_addon.speech.text.acting import acting_in

SPEECHES = [("Ann", 0, 2, "Is it raining?"), ("Bob", 2, 4, "Not yet."), ("Ann", 4, 6, "Good.")]
WORDS = [(name, start, end, word) for name, start, end, text in SPEECHES for word in text.split()]


def each(row, head=""):
    return head + "".join(row.format(name=a, NAME=a.upper(), start=b, end=c, text=d) for a, b, c, d in SPEECHES)


def listed(keys, rows=WORDS, time=float):
    return [dict(zip(keys.split(), (a, time(b), time(c), d), strict=True)) for a, b, c, d in rows]


SRT = "1\n00:00:0{start},000 --> 00:00:0{end},000\n"
SCREENPLAY = """Title: Rain
Author: Nobody

EXT. BUS STOP - DAY

Is Ann wet? Rain falls. [[A note]]

ANN
(shivering)
Is it raining?

/* BOB
A cut line. */

@Bob ^
Not yet.

THUNDER.
Ann looks up.

        ANN (CONT'D)
    Good.

CUT TO:
"""
UNTIMED = {
    "fountain": SCREENPLAY,
    "names above": each("{NAME}\n{text}\n\n"),
    "names above, no gaps": each("{NAME}\n{text}\n"),
    "names above, all gaps": each("{NAME}\n\n{text}\n\n"),
    "plain names above": each("{name}\n{text}\n\n"),
    "directions": each("{NAME}: *shivers and stamps her feet* (to the sky) {text} *nods* [thunder]\n"),
}
TIMED = {
    "colons": each(SRT + "{name}: {text}\n\n"),
    "brackets": each(SRT + "[{name}] {text}\n\n"),
    "whisperx srt": each(SRT + "[{name}]: {text}\n\n"),
    "vtt": each("00:0{start}.000 --> 00:0{end}.000\n<v.loud {name}>{text}&nbsp;</v>\n\n", "WEBVTT\n\n"),
    "sbv": each("0:00:0{start}.000,0:00:0{end}.000\n>> {NAME}: {text}\n\n"),
    "ass": each("Dialogue: 0,0:00:0{start}.00,0:00:0{end}.00,Main,{name},0,0,0,,{{a note}}{text}\n" * 2),
    "lrc": each("[00:0{start}.00]{name}: {text}\n"),
    "stamped": each("{name}  0:0{start}\n{text}\n\n"),
    "stamped in brackets": each("{name} (00:00:0{start}):\n{text}\n"),
    "whisperx": {"segments": listed("speaker start end text", SPEECHES), "word_segments": []},
    "two in a segment": {"segments": [{"start": 0, "text": "All", "words": listed("speaker start end word")}]},
    "elevenlabs": {"words": [*listed("speaker_id start end text"), {"text": "(rain)", "type": "audio_event"}]},
    "assemblyai": {"utterances": listed("speaker start end text", SPEECHES, lambda time: time * 1000)},
    "deepgram": {"results": {"channels": [{"alternatives": [{"words": listed("speaker start end punctuated_word")}]}]}},
    "google": {
        "results": [{"alternatives": [{"words": listed("speakerTag startTime endTime word", time="{}s".format)}]}] * 2
    },
}
TIMED = {kind: text if isinstance(text, str) else json.dumps(text) for kind, text in TIMED.items()}


@pytest.mark.parametrize("kind", UNTIMED | TIMED)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_layout_gives_the_words_their_speakers_and_times(kind, ending):
    text = "\ufeff" + (UNTIMED | TIMED)[kind].replace("\n", ending)
    script = read(text)
    assert script.written == [word.strip(".?") for *_, word in WORDS]
    assert [name.title() for name in script.speakers] == [name for name, *_ in WORDS]
    assert [start for start, _ in script.times] == [start if kind in TIMED else math.inf for _, start, _, _ in WORDS]
    assert acting_in(text, script).questions == {2}


def test_a_voice_that_times_each_character_gives_words():
    times = {"character_start_times_seconds": list(range(9)), "character_end_times_seconds": list(range(1, 10))}
    script = read(json.dumps({"audio_base64": "AAAA", "alignment": {"characters": list("Mama. Map"), **times}}))
    assert (script.written, script.times) == (["Mama", "Map"], ((0, 5), (6, 9)))


def test_japanese_that_is_timed_by_the_character_is_read_as_words():
    words = [{"word": letter, "start": place / 9, "end": place / 9 + 0.1} for place, letter in enumerate("今日は学校")]
    assert read(json.dumps({"words": words})).words == read("今日は学校").words


@pytest.mark.parametrize(
    ("text", "sung"),
    [
        ("[00:01.00]go home\n[00:01.00]回家\n[00:04.00]not yet\n[00:04.00]还没", "go home not yet"),
        ("[00:01.00]go home\n[00:04.00]not yet\n[00:01.00]回家\n[00:04.00]还没", "go home not yet"),
        ("[00:00.00]Written by Ann Lee\n[00:00.00]go\n[00:02.00]home\n[00:04.00]now", "go home now"),
        ("[00:21.10] [00:45.10]go home\n[00:30.00]not yet", "go home not yet go home"),
        (
            "WEBVTT\n\n00:01.000 --> 00:02.000\ngo<00:01.500><c> home</c>\n\n00:02.000 --> 00:03.000\ngo home\nnot yet",
            "go home not yet",
        ),
        ("(whispers) go home (hold on) *shrugs*", "go home hold on"),
        ('```json\n// take 2\n{"words": [{"word": "go"}, {"word": "home&nbsp;"},]}\n```', "go home"),
        ("He never *laughs* now", "He never laughs now"),
        ("ANN: 本気(マジ)", "本気(マジ)"),
    ],
)
def test_only_what_is_voiced_is_read(text, sung):
    assert read(text).words == read(sung).words


KEYS = ["words", "segments", "text", "start", "end", "speaker", "alternatives", "characters", "timestamp", "seconds"]
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text("a .1", max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(VALUES.map(json.dumps) | st.lists(st.sampled_from("\n".join(TIMED.values()).splitlines()[:90])).map("\n".join))
def test_any_json_or_mix_of_layouts_is_read(text):
    script = read(text)
    assert len(script.times) == len(script.speakers) == len(script.written)
