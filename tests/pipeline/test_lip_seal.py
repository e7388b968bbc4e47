"""The lips meet at a closure over the artist's expression, which gives way no more than it must."""

from dataclasses import replace

import numpy as np
import pytest
from plain_shots import FPS, TAKE, controls

from lipsync_addon.core.mouth.movements import JAW_OPEN, JAW_SEALED, MOVEMENTS, PRESS
from lipsync_addon.core.settings import Motion
from lipsync_addon.mapping.retarget import Address, Channel, Control, Rig
from lipsync_addon.pipeline.lip_seal import Expression, Shape, sealed
from lipsync_addon.playback import play

FRAMES = play(TAKE, Motion(), FPS)
PRESSED = FRAMES.mouth.movements[PRESS]
SHUT = PRESSED.argmax()
RIG = Rig("", (), (), controls(MOVEMENTS), frozenset(), {}, False)


def held(value):
    return np.full(len(FRAMES), float(value))


def shape(name, gaps, value=1.0, is_free=True):
    yielding = {Address("Head", name, 0): (Channel(), held(value))} if is_free else {}
    return Shape(np.array(gaps, float), held(value), yielding)


def added(*shapes, rig=RIG, own=(), spare=0, sealing=0):
    """By control, what the seal adds at a closure. It must add nothing where the lips are not pressed."""
    expression = Expression(lambda address: held(own[address.item]), shapes, np.full(2, spare), np.full(2, sealing))
    plain, found = rig.channels(FRAMES), {}
    for address, (_, values) in sealed(rig, FRAMES, held(1), expression, 5).items():
        if (change := values - plain.get(address, (None, 0))[1]).any():
            assert not change[PRESSED == 0].any()
            found[address.path] = round(float(change[SHUT] / PRESSED[SHUT]), 3)
    return found


def test_an_expression_that_shows_no_gap_is_left_alone():
    assert added() == added(shape("smile", [0.25, -2])) == added(shape("snarl", [2, 2]), spare=2) == {}


def test_each_shape_that_parts_the_lips_gives_way_by_the_same_share():
    shapes = shape("snarl", [4, 0], 0.5), shape("gasp", [2, 0]), shape("smile", [0, -1])
    assert added(*shapes, spare=1) == {"snarl": -0.375, "gasp": -0.75}


def test_a_shape_that_cannot_take_keys_stays_and_the_others_go_no_lower_than_0():
    assert added(shape("locked", [4, 4], is_free=False), shape("gasp", [1, 1], 0.5)) == {"gasp": -0.5}


def test_lips_that_can_close_over_the_jaw_leave_the_expression_whole():
    assert added(shape("snarl", [4, 4]), sealing=20) == {JAW_OPEN: -0.2, JAW_SEALED: 0.2}


def test_a_lopsided_snarl_is_closed_by_a_millimetre_and_gives_way_for_the_rest():
    assert added(shape("snarl", [0, 4]), sealing=20) == {JAW_OPEN: -0.05, JAW_SEALED: 0.05, "snarl": -0.75}


@pytest.mark.parametrize(
    ("mode", "own", "change"),
    [("XYZ", [0.2], -0.2), ("XYZ", [-0.2], None), ("QUATERNION", [-0.995, -0.1, 0, 0], -0.1)],
)
def test_a_jaw_bone_that_is_held_open_shuts_and_one_that_is_clenched_stays(mode, own, change):
    path = 'pose.bones["jaw"].rotation_' + ("euler" if mode == "XYZ" else "quaternion")
    rig = replace(RIG, controls=[Control(Address("Rig", path, 0), Channel(), {JAW_OPEN: 0.4}, 0, "Rig", mode)])
    assert added(rig=rig, own=own).get(path) == change
