"""The parts of the face, on speech whose stresses are known."""

from dataclasses import replace

import numpy as np
import pytest
from spoken import monologue

from lipsync_addon.core import face as rows
from lipsync_addon.core.face import FULL_TURN, Face
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.timeline import Amount, Cue, Gesture, Mood, Signal, Take, Vocalisation
from lipsync_addon.playback.face import FaceContext, SpokenLine, play_face
from lipsync_addon.speech.text import read
from lipsync_addon.speech.text.acting import acting_in

SECONDS = 300
SPEECH = Take(**monologue(SECONDS))


def played(take=SPEECH, fps=24, seconds=SECONDS, **settings):
    return play_face(FaceContext(0, round(seconds * fps), fps, Face(**settings), [SpokenLine(take)])).channels


def blink_times(channels, fps=24):
    shut = channels[rows.BLINK] == 1
    return np.flatnonzero(shut[1:] & ~shut[:-1]) / fps + 1 / fps


def gaze(channels):
    """Degrees to the left, with the head's turn."""
    return FULL_TURN * (channels[rows.LOOK_LEFT] - channels[rows.LOOK_RIGHT] + channels[rows.HEAD_LEFT])


@pytest.mark.parametrize("fps", [8, 12, 23.976, 60])
def test_every_blink_shuts_on_a_frame_and_opens_more_slowly(fps):
    lids = played(fps=fps)[rows.BLINK]
    edges = np.flatnonzero(np.diff(lids > 0)).reshape(-1, 2) + 1
    assert 21 < len(edges) / SECONDS * 60 < 29
    for start, end in edges:
        assert lids[start:end].max() == 1
        assert lids[start:end].argmax() < (end - start - 1) / 2


def test_blinks_have_no_rhythm_favour_pauses_and_are_fewer_in_silence():
    times = blink_times(played())
    assert np.diff(times).std() > 0.4 * np.diff(times).mean()
    assert np.diff(times).min() > 0.5
    in_a_pause = (times - 0.5) % 3.3 > 2.65  # a fifth of the time
    assert in_a_pause.mean() > 0.35
    assert 0.4 < len(blink_times(played(Take(())))) / len(times) < 0.75
    assert 0.4 < len(blink_times(played(blinks=0.5))) / len(times) < 0.65


def test_brows_rise_on_high_and_marked_words_and_questions_only():
    flat = Take(**monologue(10, accent=0))
    word = flat.words[4]
    frame = round((word.start + word.end) / 2 * 24)
    assert not played(flat, seconds=10)[rows.BROWS_UP].any()
    for take in (
        Take(**monologue(10)),
        replace(flat, amounts=(Amount(word.start, word.end, 1.5),)),
        replace(flat, questions=(word,)),
    ):
        brows = played(take, seconds=10)[rows.BROWS_UP]
        assert brows[frame] > 0.4
        assert not brows[: frame - 12].any()


def test_the_head_keeps_to_the_measured_sizes_and_nods_on_stress():
    channels = played()
    for row, (low, high) in {rows.HEAD_DOWN: (2, 3.6), rows.HEAD_LEFT: (2.9, 4.7), rows.HEAD_TILT: (1.7, 4)}.items():
        assert low < FULL_TURN * channels[row].std() < high
        assert FULL_TURN * abs(np.diff(channels[row])).mean() * 24 < 7
    stressed = np.array([round(word.end * 24) - 1 for word in SPEECH.words[4::9]])
    assert FULL_TURN * (channels[rows.HEAD_DOWN][stressed] - channels[rows.HEAD_DOWN][stressed - 10]).mean() > 2


def test_the_eyes_hold_their_aim_and_glance_away_only_early_in_a_phrase():
    aim = gaze(played())[24:-24]
    assert (abs(np.diff(aim)) < 0.01).mean() > 0.8
    away = np.flatnonzero(abs(aim) > 4) / 24 + 1
    assert 0.05 < len(away) / len(aim) < 0.3
    assert ((away - 0.25) % 3.3).max() < 2


def test_a_seed_gives_another_face_and_an_edit_changes_nothing_far_from_it():
    usual = played()
    assert all(np.array_equal(usual[row], values) for row, values in played().items())
    assert not np.array_equal(usual[rows.BLINK], played(seed=1)[rows.BLINK])
    edited = played(replace(SPEECH, cues=SPEECH.cues[:200] + SPEECH.cues[212:]))
    frame = round(SPEECH.cues[206].start * 24)
    changed = np.flatnonzero(np.any([abs(usual[row] - edited[row]) > 1e-4 for row in usual], axis=0))
    assert len(changed)
    assert abs(changed - frame).max() < 8 * 24


def test_a_part_at_0_is_left_out():
    assert set(played(seconds=5, brows=0, eyes=0, head=0)) == {*rows.PARTS["blinks"], rows.SMILING_EYES}
    assert set(played(seconds=5, enabled=False, emotion="sad")) == {"[sad]"}


def test_a_tag_eases_from_the_characters_emotion_and_back():
    take = Take(**monologue(10))
    moods = tuple(Mood(word.start, word.end, "angry", 0.5) for word in take.words[9:18])
    channels = played(replace(take, moods=moods), seconds=11, emotion="happy")
    shown = [(channels["[happy]"][at], channels["[angry]"][at]) for at in (0, 40, 120, 220, -1)]
    assert np.array(shown) == pytest.approx(np.array([(0, 0), (1, 0), (0, 0.5), (1, 0), (0, 0)]), rel=0.15)
    assert abs(np.diff(channels["[happy]"])).max() < 0.15


def test_tags_reach_to_the_next_tag_or_speaker():
    text = "ANN: A cat. [Angry] A dog? Go [sad 0.5] on [door slams] now\nBOB: Why?! [怒り] No [neutral] more"
    script = read(text)
    acting = acting_in(text, script)
    assert [(word, *acting.moods.get(place, ())) for place, word in enumerate(script.written)] == [
        ("A",), ("cat",), ("A", "angry", 1), ("dog", "angry", 1), ("Go", "angry", 1), ("on", "sad", 0.5),
        ("now", "sad", 0.5), ("Why",), ("No", "angry", 1), ("more", "neutral", 1),
    ]  # fmt: skip
    assert acting.questions == {3, 7}


@pytest.mark.parametrize("settings", [{"emotion": "glad"}, {"head": 3}, {"blinks": float("nan")}, {"seed": -1}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(LipSyncError, match=r"must be from|Unknown emotion"):
        Face(**settings)


def test_an_angry_face_stresses_a_word_by_frowning_and_not_by_raising_its_brows():
    calm, angry = (played(seconds=20, emotion=emotion) for emotion in ("neutral", "angry"))
    middle = slice(48, -48)
    assert calm[rows.BROWS_UP][middle].max() > 0.3
    assert angry[rows.BROWS_UP][middle].max() == 0
    assert angry[rows.BROWS_DOWN][middle].max() > 0.15


def feeling(take, seconds, name="happy", **context):
    line = SpokenLine(take, emotions=[(name, Signal(np.zeros(1), np.ones(1)))])
    return play_face(FaceContext(0, seconds * 24, 24, Face(), [line], **context)).channels


def test_an_emotion_builds_swells_on_stress_settles_in_pauses_and_lingers():
    take = Take(**monologue(30))
    happy = feeling(take, 40)["[happy]"]

    def at(offset):
        return np.interp((0.5 + 3.3 * np.arange(1, 8) + offset) * 24, np.arange(len(happy)), happy).mean()

    beginning, stressed, later, pause = map(at, (0, 1.35, 2.5, 3.2))
    assert stressed > later + 0.05 > max(beginning, pause) + 0.08
    assert np.ptp(happy[24:696].reshape(-1, 24), axis=1).min() > 0.01  # it never stands still
    end = round(take.cues[-1].end * 24)
    assert 0.3 < happy[end + 48] < 0.7
    assert happy[end + 130] == 0
    assert abs(np.diff(happy)).max() < 0.13


def test_a_listener_reacts_a_little_to_an_emotion_and_to_laughter():
    sad = SpokenLine(Take((Cue(3, 6, "aa"),)), emotions=[("sad", Signal(np.zeros(1), np.ones(1)))], end=6)
    laughing = SpokenLine(Take((Cue(14, 16, "aa"),), vocalisations=(Vocalisation(14, 16, "laugh"),)), end=16)
    shown = feeling(Take(()), 22, others=[sad, laughing])
    assert (shown["[sad]"][48], shown["[happy]"][120]) == (0, 0)
    assert 0.15 < shown["[sad]"][120] < 0.4
    assert 0.25 < shown["[happy]"][375] < 0.6
    assert np.ptp(shown["[sad]"][100:150]) > 0.02
    assert feeling(Take((Cue(12, 18, "aa"),)), 22, "angry", others=[laughing])["[happy]"].max() < 0.12


@pytest.mark.parametrize(("kind", "row"), [("scream", "[afraid]"), ("laugh", "[happy]")])
def test_a_sound_whose_name_is_a_guess_shows_no_feeling(kind, row):
    named, guessed = (
        feeling(Take((Cue(1, 3, "aa"),), vocalisations=(Vocalisation(1, 3, kind, each),)), 4, "neutral")
        for each in (False, True)
    )
    assert named[row].max() > 0.8
    assert row not in guessed
    assert guessed["[brows_up]"].max() > 0.25


@pytest.mark.parametrize("seed", range(3))
def test_nobody_stares(seed):
    assert np.diff(blink_times(played(Take(()), seed=seed)), prepend=0, append=SECONDS).max() < 6.5


@pytest.mark.parametrize(
    ("kind", "moved"),
    [
        ("laugh", {"[happy]": 0.9, rows.BLINK: 0.2, rows.HEAD_DOWN: -0.08}),
        ("scream", {"[afraid]": 0.8, rows.HEAD_DOWN: -0.15}),
        ("sob", {"[sad]": 0.9, rows.BLINK: 0.3, rows.HEAD_DOWN: 0.15}),
        ("sigh", {rows.BLINK: 0.3, rows.HEAD_DOWN: 0.1}),
        ("yawn", {rows.BLINK: 0.7, rows.BROWS_UP: 0.4, rows.HEAD_DOWN: -0.2}),
    ],
)
def test_a_sound_is_in_the_whole_face_and_only_while_it_lasts(kind, moved):
    times = np.arange(0, 8, 0.01)
    level = Signal(times, -25 + 9 * np.sin(2 * np.pi * 4 * times))
    plain = Take((Cue(3, 5, "E"),), level=level)
    sounded = played(replace(plain, vocalisations=(Vocalisation(3, 5, kind),)), seconds=8)
    calm = played(replace(plain, vocalisations=(Vocalisation(3, 5, "breath"),)), seconds=8)
    for row, least in moved.items():
        added = sounded[row] - calm.get(row, 0)
        assert np.median(added[80:115]) / least > 1 - 0.3 * (row == rows.HEAD_DOWN)
        assert not added[:60].any()
    shaking = (sounded[rows.HEAD_DOWN] - calm[rows.HEAD_DOWN])[80:115]
    assert (np.ptp(shaking) * FULL_TURN > 1) == (kind in ("laugh", "sob"))


def test_the_head_lifts_into_a_held_note():
    cues = tuple(Cue(1 + 2 * note, 2.7 + 2 * note, "aa") for note in range(30))
    sung = played(Take(cues), seconds=62)[rows.HEAD_DOWN]
    assert FULL_TURN * sung[48:1440].mean() < -1.5


def test_a_directed_gesture_plays_and_a_deleted_one_leaves_the_others():
    usual = played(seconds=30)
    first, second, *others = blink_times(usual)
    blinks = Gesture(first - 0.1, first + 0.2, "blinks", 0), Gesture(second + 1, second + 2, "blinks")
    directed = replace(
        SPEECH, blinks=blinks, nods=(Gesture(3, 3.3, "nods", 2),), glances=(Gesture(9, 10, "glances", -2),)
    )
    shown = played(directed, seconds=30)
    assert shown[rows.BLINK][round(first * 24)] == 0
    assert (shown[rows.BLINK][round(second * 24) + 28 :][:14] == 1).all()
    assert set(others[3:]) <= set(blink_times(shown))
    assert FULL_TURN * (shown[rows.HEAD_DOWN] - usual[rows.HEAD_DOWN])[76] > 6
    assert gaze(shown)[228] == pytest.approx(-20, abs=2.5)
