"""Finding and posing the mouths of many kinds of head."""

import heads
import numpy as np
import pytest
from heads import CHIN, CORNERS, HALF_WIDTH, LOWER_TEETH, NOSE, TONGUE, UPPER_TEETH, Mesh, box, head, joined, lips

from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.visemes import SHAPES, TONGUE_UP
from lipsync_addon.sculpting.finding import find_mouth
from lipsync_addon.sculpting.mouth import Marks
from lipsync_addon.sculpting.placing import placed_mouth
from lipsync_addon.sculpting.sculptor import Sculptor
from lipsync_addon.sculpting.surface import stitched


def surface_of(mesh):
    surface = stitched(mesh.points, np.vstack([mesh.faces[:, :3], mesh.faces[:, [0, 2, 3]]]))
    return surface, np.ones(len(surface.points), bool), np.eye(3)


def shapes_of(mesh, marks=None):
    surface, own, turn = surface_of(mesh)
    mouth, sure = (placed_mouth(surface, own, turn, marks), True) if marks else find_mouth(surface, own, turn)
    assert sure
    sculptor = Sculptor(surface, mouth, [""] * len(surface.points))
    return {name: sculptor.offsets(name) for name in (*SHAPES, TONGUE_UP)}


def likeness(first, second):
    return (first * second).sum() / np.linalg.norm(first) / np.linalg.norm(second)


def turned(axis, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], axis, axis=(0, 1))


@pytest.fixture(scope="module")
def plain():
    return shapes_of(head())


@pytest.mark.parametrize("bag", [True, False])
@pytest.mark.parametrize("gap", [0, 0.004, 0.1])
def test_lips_part_narrow_widen_and_meet(gap, bag):
    mesh = head(gap, bag)
    shapes = shapes_of(mesh)
    upper, lower, right, left = lips(bag)
    posed = {name: mesh.points + offsets for name, offsets in shapes.items()}
    opening = {name: points[upper, 2] - points[lower, 2] for name, points in posed.items()}
    width = {name: (points[right, 0] - points[left, 0]) / (2 * HALF_WIDTH) for name, points in posed.items()}
    assert opening["aa"] > 0.6 * HALF_WIDTH
    assert opening["aa"] > opening["oh"] > opening["ou"] > 0.05 * HALF_WIDTH
    assert -0.12 * HALF_WIDTH < opening["PP"] <= 0
    assert width["ou"] < width["oh"] < 0.85
    assert width["ih"] > 1.1
    assert shapes["aa"][upper, 2] >= -0.2 * gap - 0.01 * HALF_WIDTH


def test_spread_sounds_widen_rounded_ones_narrow_and_the_tongue_shows_for_th(plain):
    _, _, right, left = lips(bag=True)
    widening = {shape: (plain[shape][right, 0] - plain[shape][left, 0]) / (2 * HALF_WIDTH) for shape in SHAPES}
    assert min(widening[shape] for shape in ("SS", "E", "ih")) > 0.05
    assert max(widening[shape] for shape in ("CH", "RR", "oh", "ou")) < -0.05
    shapes = shapes_of(joined(UPPER_TEETH, LOWER_TEETH, TONGUE, head()))
    forwards = {shape: -shapes[shape][16:24, 1].min() for shape in SHAPES}
    assert max(forwards, key=forwards.get) == "TH"


def test_nothing_above_the_nose_moves_and_nothing_tears(plain):
    mesh = head()
    edges = np.vstack([mesh.faces[:, :2], mesh.faces[:, 1:3]])
    lengths = np.linalg.norm(np.subtract(*mesh.points[edges.T]), axis=1)
    for shape in SHAPES:
        assert not plain[shape][mesh.points[:, 2] > NOSE + 0.03].any()
        assert (np.linalg.norm(np.subtract(*plain[shape][edges.T]), axis=1) < 1.5 * lengths + 0.01).all()


def test_a_body_under_the_head_stays_still(plain):
    mesh = head()
    aa = shapes_of(joined(mesh, box((0, 0.1, -5), (3, 1.6, 7.8)), box((3, 0, -1.6), (5, 0.5, 0.5))))["aa"]
    assert aa[: len(mesh.points)] == pytest.approx(plain["aa"])
    assert not aa[len(mesh.points) :].any()


@pytest.mark.parametrize("gap", [0, 0.004])
def test_seams_stay_shut_and_the_lips_do_not(gap):
    mesh = head(gap)
    aa = shapes_of(heads.split(mesh))["aa"]
    assert aa == pytest.approx(shapes_of(mesh)["aa"][mesh.faces.ravel()], abs=0.01)
    one_of_each = np.zeros_like(mesh.points)
    one_of_each[mesh.faces.ravel()] = aa
    assert np.array_equal(aa, one_of_each[mesh.faces.ravel()])


@pytest.mark.parametrize(
    "matrix",
    [np.eye(3) * 1e-3, np.eye(3) * 500, turned(0, 90), turned(2, 180), turned(1, 90), turned(2, 35), turned(0, 30)],
)
def test_size_and_turn_do_not_matter(plain, matrix):
    mesh = head()
    aa = shapes_of(mesh._replace(points=(mesh.points + 7) @ matrix.T))["aa"]
    assert likeness(aa, plain["aa"] @ matrix.T) > 0.93


def test_lower_teeth_and_tongue_swing_as_one_about_a_hinge():
    shapes = shapes_of(joined(UPPER_TEETH, LOWER_TEETH, TONGUE, head()))
    assert not any(offsets[:8].any() for offsets in shapes.values())
    rest = joined(LOWER_TEETH, TONGUE).points
    swung = rest + shapes["aa"][8:24]
    apart = [np.linalg.norm(points[:, None] - points, axis=2) for points in (rest, swung)]
    assert apart[1] == pytest.approx(apart[0])
    drops = -shapes["aa"][8:24, 2]
    assert drops[rest[:, 1].argmin()] > 1.5 * drops[rest[:, 1].argmax()] > 0
    assert shapes["tongue_up"][16:24, 2].max() > 0.03
    assert not shapes["tongue_up"][8:16].any()


def test_teeth_in_one_piece_with_their_tongue_are_never_bent():
    shapes = shapes_of(joined(UPPER_TEETH, box((0, -0.47, heads.LEVEL - 0.07), (0.4, 0.46, 0.1)), head()))
    assert shapes["aa"][8:16, 2].max() < 0
    assert not shapes["tongue_up"].any()


def test_a_beard_follows_the_chin_and_long_hair_does_not():
    beard, hair = box((0, -0.72, -0.95), (0.2, 0.1, 0.25)), box((0.75, -0.6, -0.2), (0.1, 0.1, 2))
    aa = shapes_of(joined(beard, hair, head()))["aa"]
    assert aa[:8, 2].max() < -0.08
    assert not aa[8:16].any()


def _tube():
    turn, rise = np.meshgrid(np.linspace(0, 2 * np.pi, 24, endpoint=False), [0, 1, 1.02, 2])
    number = np.arange(turn.size).reshape(turn.shape)
    beside = np.roll(number, 1, axis=1)
    faces = np.stack([number[::2], number[1::2], beside[1::2], beside[::2]], -1).reshape(-1, 4)
    return Mesh(np.stack([np.cos(turn), np.sin(turn), rise], -1).reshape(-1, 3), faces)


@pytest.mark.parametrize("mesh", [head(0, sealed=True), box((0, 0, 0), 1), box((0, 0, 0), (1, 1, 0)), _tube()])
def test_sealed_lips_and_other_things_are_not_taken_for_a_mouth(mesh):
    assert not find_mouth(*surface_of(mesh)).sure


def test_a_mouth_without_a_chin_is_only_suggested():
    points, faces = head()
    points[:, 2] -= 12 * np.maximum(-0.55 - points[:, 2], 0)
    found = find_mouth(*surface_of(Mesh(points, faces)))
    assert found.mouth
    assert not found.sure


def test_of_two_heads_neither_is_chosen():
    mesh = head()
    found = find_mouth(*surface_of(joined(mesh, mesh._replace(points=mesh.points + np.array([3, 0, 0])))))
    assert found.mouth
    assert not found.sure


@pytest.mark.parametrize("order", [1, -1])
def test_roughly_placed_marks_give_the_same_mouth(plain, order):
    corners = (np.array(CORNERS) + np.array([0.01, 0, 0.03]))[::order]
    assert likeness(shapes_of(head(), Marks(*corners, CHIN))["aa"], plain["aa"]) > 0.95


def test_placed_marks_stretch_sealed_lips():
    shapes = shapes_of(head(0, sealed=True), Marks(*CORNERS, CHIN))
    above, below = lips(bag=False)[:2] + 3 * heads.AROUND
    assert shapes["aa"][above, 2] - shapes["aa"][below, 2] > 0.5 * HALF_WIDTH


@pytest.mark.parametrize(
    ("marks", "reason"),
    [
        (Marks(CORNERS[0], CORNERS[0], CHIN), "two corners apart"),
        (Marks(*CORNERS, (0, -0.84, heads.LEVEL)), "chin below"),
        (Marks((5, 0, 0), (6, 0, 0), (5.5, 0, -1)), "on the head"),
    ],
)
def test_marks_that_make_no_mouth_are_refused(marks, reason):
    with pytest.raises(LipSyncError, match=reason):
        placed_mouth(*surface_of(head()), marks)
