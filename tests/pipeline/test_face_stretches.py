"""The stretch that each group of lines keys the face for, and whom it looks at there."""

from dataclasses import replace

import numpy as np
import pytest
from plain_shots import ANN, BOB, CAT, FPS, Ann, baked, controls, shot_of, strip

from lipsync_addon.core.face import BLINK, HEAD_LEFT, LOOK_LEFT, LOOK_RIGHT, Face
from lipsync_addon.core.settings import Motion, Settings
from lipsync_addon.mapping.face.rig import FaceRig
from lipsync_addon.mapping.retarget import Channel
from lipsync_addon.pipeline.face.gaze import gaze
from lipsync_addon.pipeline.face.stretches import OtherSpeech
from lipsync_addon.pipeline.line import Delivery, Level

ALIVE = Settings(face=Face())
A, B = strip("a", 10), strip("b", 30)
OTHERS = [OtherSpeech(1, 2, BOB), OtherSpeech(3, 4, CAT)]


def stretches(*lines, **fields):
    found = Ann().plan(*lines, **fields).face_stretches.items()
    return {group[0].name: (round(each.start, 3), round(each.end, 3), *each.joined) for group, each in found}


def test_without_face_only_a_line_with_an_emotion_has_a_stretch():
    happy, neutral = (replace(A, delivery=Delivery(emotion=name)) for name in ("happy", "neutral"))
    assert stretches(neutral, B) == {}
    assert stretches(happy, B, strip("c", 0, BOB)) == {"a": (9.2, 13.8, False, False)}
    assert stretches(A, B, settings=Settings(face=Face(enabled=False, emotion="sad"))).keys() == {"a", "b"}


def test_her_stretches_cover_the_dialogue_from_its_first_line_to_its_last():
    others = strip("c", 2, BOB), strip("d", 40, BOB), strip("e", 50, BOB, muted=True), strip("music", 60, None)
    assert stretches(A, B, *others, settings=ALIVE) == {"a": (1.2, 29.2, False, True), "b": (29.2, 43.8, True, False)}


def test_stretches_that_would_overlap_meet_in_the_middle():
    lines = (strip(name, at, delivery=Delivery(emotion="sad")) for name, at in (("a", 0), ("b", 4.2)))
    assert stretches(*lines) == {"a": (-0.8, 3.6, False, False), "b": (3.6, 8, False, False)}


def test_a_far_line_of_another_changes_nothing_and_a_near_one_only_its_stretch():
    def dialogue(near, far):
        return A, B, strip("c", 60), strip("first", 0, BOB), strip("near", near, BOB), strip("far", far, BOB)

    ann = baked(*dialogue(20, 45), settings=ALIVE)
    assert ann.redone(*dialogue(21, 45), settings=ALIVE) == ["a"]
    assert ann.redone(*dialogue(20, 46), settings=ALIVE) == ["b"]


def aim(times, bearing=None, settings=ALIVE, **fields):
    shot = shot_of(settings=settings, **fields)
    return gaze(shot, bearing or Ann().estimated_bearing, OTHERS, np.array(times))[0].tolist()


def test_she_looks_at_whoever_spoke_last_a_moment_after_they_begin():
    assert aim([0, 2.5, 3.1, 3.2, 9]) == [15, 15, 15, -15, -15]


def test_a_target_comes_first_unless_it_is_a_part_of_her_or_her_eyes_are_off():
    assert (aim([1], look_at=CAT), aim([1], look_at=ANN)) == ([-15], [15])
    assert aim([1], settings=Settings(face=Face(eyes=0))) == [0]


def test_she_gives_up_on_what_is_behind_her():
    assert aim([1, 1.2, 1.4], lambda _, frames: np.outer([1, 0], frames * 100 / FPS)) == pytest.approx([100, 60, 0])


def test_the_keys_follow_the_evaluated_gaze_while_she_listens_and_rest_at_both_ends():
    ann = Ann()
    ann.evaluated = lambda _, frames: np.where(frames < 20 * FPS, 15.0, -15.0)
    ann.bake(A, B, strip("c", 15, BOB), settings=Settings(face=Face(eyes=0.01)))
    frames = np.array([9, 18, 25, 34]) * FPS
    looks = ann.shown(LOOK_LEFT, frames) - ann.shown(LOOK_RIGHT, frames) + ann.shown(HEAD_LEFT, frames)
    assert looks == pytest.approx([0, 0.5, -0.5, 0], abs=0.03)


def test_she_goes_on_looking_at_one_who_spoke_long_before_her_line():
    ann = baked(A, B, strip("c", 15, BOB), strip("d", 40, CAT), settings=Settings(face=Face(eyes=0.01, head=0)))
    assert ann.shown(LOOK_LEFT, [35 * FPS]) == pytest.approx(0.5, abs=0.03)


def test_a_renamed_character_keeps_her_idle_face():
    ann, frames = baked(A, B, settings=ALIVE), range(15 * FPS, 28 * FPS)
    before = ann.shown(HEAD_LEFT, frames)
    ann.bake(A, B, settings=ALIVE, name="Anne", redo=True)
    assert ann.shown(HEAD_LEFT, frames) == pytest.approx(before)
    assert baked(A, B, settings=ALIVE, name="Anne").shown(HEAD_LEFT, frames) != pytest.approx(before, abs=0.02)


def test_an_emotion_plays_by_its_amount_and_as_early_as_the_mouth():
    whole, half = (replace(A, delivery=Delivery(emotion="sad", emotion_amount=Level(each))) for each in (1, 0.5))
    frames = np.arange(9 * FPS, 14 * FPS)
    usual, early = baked(whole).shown("[sad]", frames), baked(half, settings=Settings(Motion(advance=400)))
    assert usual.max() == pytest.approx(1, abs=0.1)
    assert early.shown("[sad]", frames - 10) == pytest.approx(usual / 2, abs=0.02)


def test_drawn_eyelids_that_the_artist_has_keyed_get_no_blinks():
    ann = baked(A, B, settings=ALIVE)
    assert ann.shown(BLINK, range(900)).max() == pytest.approx(1)
    ann.keyed = {BLINK}
    ann.face_rig = lambda: FaceRig([replace(each, channel=Channel(stepped=True)) for each in controls([BLINK])])
    assert any("keyed the eyelids" in str(note) for note in ann.bake(A, B, settings=ALIVE, redo=True).notes)
    assert not ann.shown(BLINK, range(900)).any()
