import re
import wave
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import aud
import numpy as np
import pytest

from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.timeline import Take, tidy
from lipsync_addon.core.visemes import SHAPES, SILENT_DB, TONGUE_UP, VOLUME
from lipsync_addon.core.words import Guess
from lipsync_addon.speech import analyse, hearing, matrices

SAMPLES = Path(__file__).parents[2] / "sample_assets"
LAUGH = Path(__file__).with_name("vocalisations") / "laugh.flac"
RATE = 16000


def resampled(samples, old, new):
    return np.fft.irfft(np.fft.rfft(samples), round(len(samples) * new / old)) * new / old


def recording(language):
    with wave.open(str(SAMPLES / f"{language}.wav")) as file:
        return resampled(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768, file.getframerate(), RATE)


def agreement(one, other):
    """The share of frames in which either speaks and both show the same."""
    a, b = (
        {f: c.viseme for c in t.cues for f in range(round(c.start * 100), round(c.end * 100))} for t in (one, other)
    )
    return np.mean([a.get(frame) == b.get(frame) for frame in {*a, *b}])


@pytest.fixture(scope="module")
def line():
    return recording("english")


@pytest.fixture(scope="module")
def take(line):
    return analyse(line, RATE)


# The words of the English sample, as they look on the lips.
ENGLISH_SHAPES = """
    aa nn oh / PP aa / nn E PP / ih SS / PP aa PP ih
    kk ih FF / PP ih / aa / FF oh SS / aa nn DD / ou aa CH / PP aa / PP aa TH / PP ou FF / DD ou
    FF aa nn oh / E FF RR ih / ou RR DD
"""


def test_each_shape_is_heard_where_the_words_have_it(take):
    said = ENGLISH_SHAPES.replace("/", " ").split()
    blocks = SequenceMatcher(None, said, [cue.viseme for cue in take.cues]).get_matching_blocks()
    heard = [shape for start, _, length in blocks for shape in said[start : start + length]]
    assert [shape for shape in SHAPES if 2 * heard.count(shape) < said.count(shape)] == []


# From the sound alone the network misses three of the Japanese closures, two of them in ポピー and パン.
@pytest.mark.parametrize(
    ("language", "closures", "excused"), [("english", "mmppmmmm", 0), ("japanese", "mmpppmmmmmbbm", 3)]
)
def test_the_transcript_finds_every_p_b_and_m_and_the_sound_alone_most(language, closures, excused):
    def heard(transcript):
        return [cue for cue in analyse(recording(language), RATE, transcript).cues if cue.viseme == "PP"]

    guided, alone = heard((SAMPLES / f"{language}.transcript").read_text("utf-8")), heard(None)
    assert len(guided) == len(closures)
    found = [any(cue.start < true.end and true.start < cue.end for cue in alone) for true in guided]
    assert found.count(False) <= excused
    assert len(alone) <= sum(found) + 1


@pytest.mark.parametrize("language", ["english", "japanese"])
@pytest.mark.parametrize("guided", [False, True])
def test_the_cues_are_the_same_with_and_without_blas(monkeypatch, language, guided):
    def cues(way):
        monkeypatch.setattr(matrices, "_faster_way", lambda: way)
        transcript = (SAMPLES / f"{language}.transcript").read_text("utf-8") if guided else None
        return analyse(recording(language), RATE, transcript).cues

    one, other = cues(matrices.with_blas), cues(matrices.without_blas)
    assert one
    assert [(c.start, c.end, c.viseme) for c in one] == [(c.start, c.end, c.viseme) for c in other]
    # Sums in another order can round to the next thousandth.
    assert [c.confidence for c in one] == pytest.approx([c.confidence for c in other], abs=0.0015)


def test_cues_are_tidy_and_curves_agree_with_them(take):
    channels, times = take.curves.channels, take.curves.times
    weights = np.array([channels[shape] for shape in SHAPES])
    assert take.cues == tidy(take.cues)
    assert np.median([cue.confidence for cue in take.cues]) > 0.8
    assert weights.min() >= 0
    assert weights.sum(axis=0).max() <= 1
    middles = np.searchsorted(times, [(cue.start + cue.end) / 2 - 0.006 for cue in take.cues])
    assert np.mean([SHAPES[weights[:, m].argmax()] == c.viseme for m, c in zip(middles, take.cues, strict=True)]) > 0.95
    assert (
        channels[TONGUE_UP][channels["nn"] > 0.8].mean() > 0.7 > 0.1 > channels[TONGUE_UP][channels["aa"] > 0.8].mean()
    )


def test_volume_is_in_decibels_of_full_scale():
    tone = np.r_[np.zeros(RATE), 0.1 * np.sin(np.arange(RATE))]
    assert analyse(tone, RATE).curves.channels[VOLUME][[50, 150]] == pytest.approx([SILENT_DB, -23], abs=0.1)


VARIANTS = {
    "8 kHz": (lambda x: resampled(x, RATE, 8000), 8000, 0.88),
    "11 kHz": (lambda x: resampled(x, RATE, 11025), 11025, 0.88),
    "44.1 kHz": (lambda x: resampled(x, RATE, 44100), 44100, 0.97),
    "96 kHz": (lambda x: resampled(x, RATE, 96000), 96000, 0.97),
    "one side": (lambda x: np.c_[0 * x, x], RATE, 0.99),
    "out of phase": (lambda x: np.c_[x, -x], RATE, 0.99),
    "-40 dB in 16 bits": (lambda x: np.round(x * 327).astype(np.int16), RATE, 0.92),
    "clipped": (lambda x: np.clip(4 * x, -1, 1), RATE, 0.87),
    "a NaN": (lambda x: np.r_[np.nan, x[1:]], RATE, 0.99),
}


@pytest.mark.parametrize(("change", "rate", "least"), VARIANTS.values(), ids=VARIANTS)
def test_the_recording_hardly_matters(line, take, change, rate, least):
    assert agreement(analyse(change(line), rate), take) >= least


@pytest.mark.parametrize(("hiss", "least"), [(0, 0.99), (1e-4, 0.93)])
def test_a_line_amid_silence_is_the_same_line(line, take, hiss, least):
    padded = np.pad(line, round(30.01 * RATE))
    padded += np.random.default_rng(0).normal(0, hiss, len(padded))
    assert agreement(analyse(padded, RATE).shifted(-30.01), take) >= least


def test_chunks_leave_no_seams(line, monkeypatch):
    long = np.tile(line, 2)
    whole = analyse(long, RATE)
    monkeypatch.setattr(hearing, "CHUNK", 700)
    assert agreement(analyse(long, RATE), whole) > 0.999


def test_a_line_is_the_same_wherever_the_windows_meet(line, take):
    seconds = len(line) // 320 / 50
    repeated = analyse(np.tile(line[: round(seconds * RATE)], 4), RATE)
    for number in range(4):
        assert agreement(repeated.shifted(-number * seconds).cropped(0, seconds), take) > 0.9


def test_the_words_are_the_transcripts_or_else_marked_guesses(line, take):
    transcript = (SAMPLES / "english.transcript").read_text("utf-8")
    known = analyse(line, RATE, transcript)
    assert [word.text for word in known.words] == re.findall(r"[\w']+", transcript)
    assert not any(isinstance(word, Guess) for word in known.words)
    assert all(one.start < one.end <= other.start for one, other in pairwise(known.words))
    # In a word, the lips close as often as it has p, b or m.
    closures = [(cue.start + cue.end) / 2 for cue in known.cues if cue.viseme == "PP"]
    assert [sum(start < time < end for time in closures) for start, end, _ in known.words] == [
        len(re.findall("(?i)[pbm]+", word.text)) for word in known.words
    ]
    assert all(isinstance(word, Guess) for word in take.words)
    right = [a for a in known.words for b in take.words if a.text.lower() == b.text and abs(a.start - b.start) < 0.06]
    assert len(right) >= 0.7 * len(known.words)


def test_a_guess_stays_a_guess_when_it_is_moved_cut_and_stored(take):
    kept = Take.unpacked(take.shifted(1).cropped(0, 4).packed()).words
    assert kept
    assert all(isinstance(word, Guess) for word in kept)
    assert [word.text for word in kept] == [word.text for word in take.words if word.start < 3]


TIME = np.arange(6 * RATE) / RATE
HISS = np.random.default_rng(0).normal(0, 0.05, len(TIME))
NO_VOICE = {
    "nothing": TIME[:0],
    "silence": 0 * TIME,
    "hiss": HISS,
    "hum": sum(0.1 / n * np.sin(2 * np.pi * 50 * n * TIME) for n in range(1, 12)),
    "a buzz": sum(0.1 / n * np.sin(2 * np.pi * 120 * n * TIME) for n in (1, 2, 3)),
    "a fan": np.convolve(HISS, np.ones(6), "same") * (1 + 0.3 * np.sin(3 * TIME)),
    "a tune": np.sin(2 * np.pi * 220 * 2 ** (TIME * 3 // 1 % 5 / 6) * TIME) ** 3 * np.exp(-4 * (TIME * 3 % 1)),
}


@pytest.mark.parametrize("sound", NO_VOICE.values(), ids=NO_VOICE)
@pytest.mark.parametrize("transcript", [None, "Hello, my name is Poppy."])
def test_without_a_voice_the_mouth_stays_shut(sound, transcript):
    take = analyse(sound, RATE, transcript)
    assert take.cues == ()
    assert not any(take.curves.channels[shape].any() for shape in SHAPES)


def test_a_breath_before_a_line_is_marked_and_leaves_the_mouth_at_rest(line, take):
    breath = np.convolve(HISS[: RATE // 2], np.sin(np.arange(12) * 0.7) * np.hanning(12), "same") * np.hanning(
        RATE // 2
    )
    lead = np.r_[np.zeros(RATE // 2), 0.05 * breath]
    found = analyse(np.r_[lead, line[round((take.cues[0].start - 0.1) * RATE) :]], RATE)
    assert found.vocalisations[0].kind == "breath"
    assert 0.5 < found.vocalisations[0].start < 0.75 < found.vocalisations[0].end < 1.1
    assert found.cues[0].start > 1


def test_a_named_laugh_lies_between_its_words_and_is_its_speakers(line):
    transcript = (SAMPLES / "english.transcript").read_text("utf-8").strip().replace("\n", " ")
    laughing = np.asarray(aud.Sound(str(LAUGH)).resample(RATE, 1).data())[:, 0]
    seconds, loud = len(line) / RATE, np.flatnonzero(abs(laughing) > 0.1 * laughing.max())
    found = analyse(np.r_[line, laughing, line], RATE, f"ANN: {transcript}\nBOB: [laughs]\nANN: {transcript}")
    (laugh,) = (sound for sound in found.vocalisations if sound.kind != "breath")
    assert (laugh.kind, laugh[:2]) == ("laugh", pytest.approx(seconds + loud[[0, -1]] / RATE, abs=0.2))
    assert [turn.voice for turn in found.turns] == ["ANN", "BOB", "ANN"]
    assert len(found.words) == 2 * len(transcript.split())
    assert not found.notes


def test_two_subtitles_never_claim_the_same_sound():
    laughing = np.asarray(aud.Sound(str(LAUGH)).resample(RATE, 1).data())[:, 0]
    subtitles = "1\n00:00:00,000 --> 00:00:01,000\n[laughs]\n\n2\n00:00:01,000 --> 00:00:03,000\n[cries]\n"
    take = analyse(laughing, RATE, subtitles)
    assert take.vocalisations
    for tier in take.vocalisations, take.cues:
        assert all(one.end <= other.start for one, other in pairwise(tier))


def test_a_name_takes_over_neither_music_nor_words_that_were_not_written(line):
    tune = 0.05 * NO_VOICE["a tune"]
    over_music = np.pad(line, (0, len(tune))) + np.resize(tune, len(line) + len(tune))
    for samples, text in (over_music, "Hello, my name is Poppy. [laughs]"), (tune, "[laughs]"), (line, "[laughs]"):
        assert {sound.kind for sound in analyse(samples, RATE, text).vocalisations} <= {"breath"}


def test_a_name_without_a_sound_changes_nothing(line):
    transcript = (SAMPLES / "english.transcript").read_text("utf-8")
    named, plain = (analyse(line, RATE, text).cues for text in (f"(laughing) {transcript} [sighs]", transcript))
    assert [cue.viseme for cue in named] == [cue.viseme for cue in plain]
    assert [cue.end for cue in named] == pytest.approx([cue.end for cue in plain], abs=0.011)


def test_half_a_second_is_enough(line, take):
    start = round(take.cues[0].start * RATE)
    assert sum(cue.end - cue.start for cue in analyse(line[start : start + RATE // 2], RATE).cues) > 0.25


def test_progress_rises_to_one(line):
    shares = []
    analyse(line, RATE, "hello", shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] == 1


def test_more_than_four_hours_is_refused():
    with pytest.raises(LipSyncError, match="longer than 4 hours"):
        analyse(np.broadcast_to(np.int16(0), 5 * 3600 * RATE), RATE)
