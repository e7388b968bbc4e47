"""All that changes a line's motion puts it out of date, and nothing else does."""

from dataclasses import fields, replace

import numpy as np
import pytest
from plain_shots import ANN, BOB, CAT, Ann, baked, strip

from lipsync_addon.core.face import Face
from lipsync_addon.core.settings import Motion, Settings
from lipsync_addon.core.timeline import Signal
from lipsync_addon.pipeline.line import Casting, Delivery, Level
from lipsync_addon.pipeline.plan import Plan

A, OTHER = strip("a"), strip("b", 5, BOB)
ALIVE = Settings(face=Face())
FADING = Signal(np.array([0.0, 3]), np.array([1.0, 0.5]))
NAMES = {"second_emotion": "sad", "algorithm": "lookahead", "emotion": "sad", "style": "anime"}


def stamp(line=A, **fields):
    plan = Ann().plan(line, **fields)
    return plan.evaluated_stamp(plan.groups[0])


def changed(name, value):
    if isinstance(value, bool | str):
        return NAMES.get(name, not value)
    return value + (1 if isinstance(value, int) else 0.001)


@pytest.mark.parametrize("name", [each.name for each in fields(Motion)])
def test_every_setting_of_the_motion_counts(name):
    assert stamp(settings=Settings(Motion(**{name: changed(name, getattr(Motion, name))}))) != stamp()


@pytest.mark.parametrize("name", [each.name for each in fields(Face) if each.name != "look_at"])
def test_every_setting_of_the_face_counts(name):
    face = Face(emotion="happy")
    other = replace(face, **{name: changed(name, getattr(face, name))})
    assert stamp(settings=Settings(face=other)) != stamp(settings=Settings(face=face))


@pytest.mark.parametrize("emotion", ["", "happy"])
@pytest.mark.parametrize("name", Delivery._fields)
def test_every_field_of_a_delivery_counts(name, emotion):
    usual = Delivery(emotion=emotion, second_emotion="afraid")
    old = getattr(usual, name)
    levels = Level(0.999), Level(keyed=FADING), Level(is_evaluated=True)
    values = [old, *(levels if isinstance(old, Level) else [changed(name, old)])]
    assert len({stamp(replace(A, delivery=usual._replace(**{name: each})), settings=ALIVE) for each in values}) == len(
        values
    )


def test_the_source_the_place_and_the_voices_count():
    sources = {"packed_digest": "b", "track": 1, "channel": "left", "transcript": "pa", "voice": "1", "file_fps": 30}
    lines = [
        A,
        *(A.read_with(**{name: value}) for name, value in sources.items()),
        A.read_with(transcript="pa", language="fr"),
        *(replace(A, **{name: getattr(A, name) + 0.001}) for name in ("origin", "start", "end")),
        replace(A, warp=((0, 0), (1, 3))),
        *(replace(A, casting=Casting(ANN, (), *voices)) for voices in ((("1",), ()), ((), ("1",)))),
    ]
    assert len(set(map(stamp, lines))) == len(lines)


def test_the_frame_rates_the_placement_and_an_edit_count():
    ann = baked(A)
    assert ann.redone(A, settings=Settings(nla=True)) == ["a"]
    for rate in ("fps", "shown_fps"):
        plan = Plan(replace(ann.plan(A).shot, **{rate: 50}), ann, ann.takes)
        assert plan.stamp((A,)) != stamp()
    ann.takes.revisions["a"] = "edited"
    assert ann.redone(A) == ["a"]


def test_names_spacing_unused_settings_and_the_panels_rounding_do_not_count():
    assert stamp(strip("renamed", sound="a").read_with(language="fr")) == stamp()
    assert stamp(A.read_with(transcript=" pa\n ma")) == stamp(A.read_with(transcript="pa ma"))
    assert stamp(settings=Settings(face=Face(enabled=False, seed=3))) == stamp()
    assert len({stamp(settings=Settings(Motion(strength=each))) for each in (0.7, float(np.float32(0.7)))}) == 1


def test_the_panel_sees_another_speaker_another_target_and_a_turn():
    ann = baked(A, OTHER, settings=ALIVE)
    assert ann.statuses(A, OTHER, settings=ALIVE) == {"a": "BAKED"}
    for other, target in ((strip("b", 5, CAT), None), (strip("b", 5, BOB, heard=(1, 3)), None), (OTHER, CAT)):
        assert ann.statuses(A, other, settings=ALIVE, look_at=target) == {"a": "OUT_OF_DATE"}
    ann.estimated = lambda _, frames: np.full(len(frames), 18)
    assert ann.statuses(A, OTHER, settings=ALIVE) == {"a": "OUT_OF_DATE"}


def test_only_a_bake_evaluates_and_it_sees_a_change_on_any_frame():
    driven = replace(A, delivery=Delivery(Level(is_evaluated=True, evaluated=FADING)))
    ann = baked(driven, OTHER, settings=ALIVE)
    assert ann.redone(driven, OTHER, settings=ALIVE) == []
    ann.evaluated = lambda _, frames: 15.0 + (frames == 77)
    assert ann.redone(driven, OTHER, settings=ALIVE) == ["a"]
    ann.evaluated = None
    assert ann.statuses(replace(A, delivery=Delivery(Level(is_evaluated=True))), OTHER, settings=ALIVE) == {
        "a": "BAKED"
    }


@pytest.mark.parametrize(("degrees", "redone"), [(16.5, []), (17.5, ["a"])])
def test_a_gaze_that_was_never_evaluated_is_redone_if_the_estimate_is_two_degrees_off(degrees, redone):
    ann = baked(A, OTHER, settings=ALIVE)
    estimated = ann.plan(A, OTHER, settings=ALIVE).stamp((A,))
    ann.record = replace(ann.record, lines=(replace(ann.record.lines[0], stamp=estimated),))
    ann.evaluated = lambda _, frames: np.full(len(frames), degrees)
    assert ann.redone(A, OTHER, settings=ALIVE) == redone


def test_a_driver_that_leaves_1_is_seen():
    steady, fading = (
        replace(A, delivery=Delivery(Level(is_evaluated=True, evaluated=each))) for each in (None, FADING)
    )
    assert (baked(steady).redone(steady), baked(steady).redone(fading)) == ([], ["a"])


def test_the_motion_of_another_voice_of_her_recording_is_seen():
    shared = strip("a", casting=Casting(None, (("1", ANN), ("2", BOB)))).as_said_by({ANN})
    ann = Ann()
    before = ann.plan(shared, settings=ALIVE).evaluated_stamp((shared,))
    ann.evaluated = lambda _, frames: frames / 10
    assert ann.plan(shared, settings=ALIVE).evaluated_stamp((shared,)) != before
