"""Laying a curve from the artist's keys, speech and polish, and taking it apart again. No scene is needed."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from lipsync_addon.keys import keyframes as k
from lipsync_addon.keys.laying import lay
from lipsync_addon.keys.marks import marked
from lipsync_addon.keys.record import Baked, Clock, Curve, Record, Spoken
from lipsync_addon.keys.take_apart import take_apart
from lipsync_addon.keys.unrecorded import is_said_already, left_behind
from lipsync_addon.mapping.retarget import Address, Channel

NAMES = [("aa", 0), ("oh", 0), ("PP", 0)]
STARTS = {"a": 20, "b": 120, "c": 220}
FRAMES = np.arange(-50.0, 500)


def keys_of(frames, values, key_type=k.GENERATED):
    keys = k.build(np.array(frames, float), np.array(values, float), np.zeros(len(frames)), k.BEZIER)
    keys[:, k.KEY_TYPE] = key_type
    return keys


def speech_of(seed, start):
    chance = np.random.default_rng(seed)
    frames = start + np.cumsum([0, *chance.integers(2, 5, 17)])
    return keys_of(frames, [0, *chance.random(16) * 0.6, 0])


OWN = keys_of([0, 40, 100, 300], [0.1, 0.3, 0, 0.2], k.KEYFRAME)


def baked(own=OWN, seeds=(0, 1, 2)):
    """Three lines on three curves, of which the first has keys of the artist's."""
    spoken = []
    for seed, (name, start) in zip(seeds, STARTS.items(), strict=True):
        clocks = (Clock(-np.inf, start, 24),)
        line = Baked(name, name, name, "", name, True, "own", name, 1, ("", ""), 24, start / 24, (0, 3), clocks)
        speech = {
            Address(None, *curve): (Channel(), k.widened(speech_of([seed, number], start), 0, 0))
            for number, curve in enumerate(NAMES)
        }
        spoken.append(Spoken(line, speech))
    record = Record().adding(spoken, lambda name, channel: Curve(channel, 0.0, own if name == NAMES[0] else k.NONE))
    record, _ = lay(record, lambda _, keys: (keys, partial(k.evaluate, keys), False))
    return edited(record, lambda _, curve: marked(curve.written, curve.mark, np.arange(len(curve.written))))


def edited(record, keys):
    return replace(record, curves={name: replace(each, now=keys(name, each)) for name, each in record.curves.items()})


def resampled(record, shift=0, frames=FRAMES):
    return edited(record, lambda _, curve: keys_of(frames + shift, k.evaluate(curve.now, frames), k.KEYFRAME))


def shifts_of(record):
    return {line.key: line.clocks[0].zero - STARTS[line.key] for line in record.lines}


def own_of(record):
    return record.curves[NAMES[0]].own[:, k.POINT]


def test_speech_is_added_to_the_artists_curve_and_leaves_it_alone_between_lines():
    curve = baked().curves[NAMES[0]]
    speech = k.evaluate(k.merge(curve.speech), FRAMES)
    assert k.evaluate(curve.now, FRAMES) == pytest.approx(k.evaluate(OWN, FRAMES) + speech, abs=0.006)


@pytest.mark.parametrize("shift", [0, 2, -37, 60, 0.5])
@pytest.mark.parametrize("has_marks", [True, False])
def test_moved_lines_are_found_with_no_polish_and_with_the_artists_keys(shift, has_marks):
    record = baked()
    record = edited(record, lambda _, curve: k.retimed(curve.now, 1, shift)) if has_marks else resampled(record, shift)
    found = take_apart(record, {}).record
    assert (shifts_of(found), found.polish) == (dict.fromkeys(STARTS, shift), ())
    assert own_of(found) == pytest.approx(OWN[:, k.POINT] + (shift, 0))


def test_resampled_lines_that_were_moved_apart_are_each_found():
    def rippled(_, curve):
        return k.retimed(curve.now, 1, 30 * (curve.now[:, k.FRAME] > 110))

    found = take_apart(edited(resampled(baked(k.NONE)), rippled), {}).record
    assert (shifts_of(found), found.polish) == ({"a": 0, "b": 30, "c": 30}, ())


def test_a_deleted_line_is_not_found_on_its_twin():
    record = resampled(baked(k.NONE, seeds=(0, 0, 2)))
    record = edited(record, lambda _, curve: curve.now[abs(curve.now[:, k.FRAME] - 150) > 45])
    assert shifts_of(take_apart(record, {}).record) == {"a": 0, "c": 0}


def test_only_the_samples_that_were_changed_are_polish():
    def posed(name, curve):
        keys = curve.now.copy()
        keys[(keys[:, k.FRAME] == 130) & (name == NAMES[1]), k.VALUES] = 0.9
        return keys

    (polish,) = take_apart(edited(resampled(baked()), posed), {}).record.polish
    assert (polish.address.path, polish.line.key) == ("oh", "b")
    assert polish.line.frames_at(polish.poses[:, k.FRAME]) == pytest.approx([129, 130, 131])


def test_a_line_that_was_resampled_only_in_part_is_whole_again_but_incomplete():
    found, incomplete = take_apart(resampled(baked(k.NONE), frames=np.arange(1.0, 150)), {})
    assert (list(shifts_of(found)), found.polish, incomplete) == (["a", "b"], (), {"b"})


def test_a_few_poses_that_hold_the_curve_where_it_is_stay_polish():
    def pinned(name, curve):
        frames = np.setdiff1d(np.arange(25.0, 50), curve.now[:, k.FRAME])[::5]
        return k.merge(curve.now, keys_of(frames, k.evaluate(curve.now, frames))) if name == NAMES[1] else curve.now

    (polish,) = take_apart(edited(baked(), pinned), {}).record.polish
    assert len(polish.poses) >= 3


@pytest.mark.parametrize(("body_shift", "own_shift"), [(0, 0), (4, 4)])
def test_covered_keys_go_with_a_nudge_only_if_the_other_curves_did(body_shift, own_shift):
    own, body = keys_of([230, 250], [0.1, 0.2], k.KEYFRAME), np.array([[200.0, 1], [240, 2], [280, 3]])

    def nudged(_, curve):
        return k.retimed(curve.now, 1, 4)

    record = replace(edited(baked(own), nudged), others=body, others_now=body + np.array([body_shift, 0]))
    assert own_of(take_apart(record, {}).record) == pytest.approx(own[:, k.POINT] + (own_shift, 0))


@pytest.mark.parametrize("with_the_speech", [False, True])
def test_the_key_before_a_line_is_the_artists_only_if_it_was_changed_by_itself(with_the_speech):
    def raised(name, curve):
        keys = curve.now.copy()
        keys[np.isin(keys[:, k.FRAME], (119, 120 if with_the_speech else 119)) & (name == NAMES[0]), k.VALUES] += 0.1
        return keys

    own = own_of(take_apart(edited(baked(), raised), {}).record)
    assert (119 in own[:, k.FRAME]) != with_the_speech


def test_the_bend_after_the_last_sample_of_a_range_is_no_polish():
    def sampled(_, curve):
        later = curve.now[curve.now[:, k.FRAME] > 141]
        frames = np.arange(1.0, later[0, k.FRAME] - 1)
        keys = keys_of(frames, k.evaluate(curve.now, frames), k.KEYFRAME)
        keys[-1, k.RIGHT_VALUE] += 0.1
        return k.merge(keys, later)

    assert take_apart(edited(baked(k.NONE), sampled), {}).record.polish == ()


def test_only_keys_that_make_the_same_motion_say_a_line_already():
    speech = [speech_of([0, number], 20) for number in range(3)]
    samples = [keys_of(FRAMES, 0.8 * k.evaluate(keys, FRAMES) + k.evaluate(OWN, FRAMES)) for keys in speech]
    assert is_said_already(list(zip(speech, samples, strict=True)))
    assert not is_said_already([(keys, speech_of([1, number], 20)) for number, keys in enumerate(speech)])
    assert not is_said_already([(keys, OWN) for keys in speech])


def test_a_value_is_left_behind_only_if_one_frame_explains_it_with_the_others():
    curves = {name: [curve.now] for name, curve in baked(k.NONE).curves.items()}
    values = {name: k.evaluate(keys, np.array([41.0]))[0] for name, (keys,) in curves.items()}
    assert left_behind(values, curves, 1) == set(NAMES)
    values[NAMES[0]] = k.evaluate(curves[NAMES[0]][0], np.array([130.0]))[0]
    assert left_behind(values, curves, 1) == set(NAMES[1:])
