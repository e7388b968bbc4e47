"""Controls: a few sliders that drive the whole character, by what its meshes show on each frame."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from bone_scenes import places, rigify_face, skeleton
from face_scenes import BONES, KEYS, actor, bearings, dialogue
from lip_scenes import ARKIT, VISEMES, lips, measured
from rig_scenes import OCULUS, add, evaluated, key, mesh, over
from shots import add_strip, all_keys, animate, curves_of, reopen, said, slide
from spoken import babble, line_of

import lipsync_addon
from lipsync_addon import api, cli
from lipsync_addon.api import Face, LipSyncError, Motion, Settings, Take
from lipsync_addon.blender.rig import character_of
from lipsync_addon.blender.rig.character import board_of
from lipsync_addon.blender.storage import registration

CONTROLS = Settings(controls=True)
ALIVE = Settings(controls=True, face=Face())
SPEECH, MAPS = Take(**babble(10)), Take(**line_of("map sea map too map"))
FRAMES = range(1, 240)
VOWELS = {
    name: VISEMES[f"viseme_{shape}"] for name, shape in zip("あいうえお", ("aa", "ih", "ou", "E", "oh"), strict=True)
}
RIGS = {"arkit": ARKIT, "visemes": VISEMES, "vowels": VOWELS}


def talker(keys=ARKIT):
    """An empty with lips, and with teeth that have the same shapes."""
    root = add("Ann")
    return root, lips("Lips", keys, parent=root), lips("Teeth", keys, 0.5, root)


def slider(character, name):
    return board_of(character).pose.bones[name]


def pose(character, frame, **values):
    for name, value in values.items():
        slider(character, name).location.x = value
        slider(character, name).keyframe_insert("location", index=0, frame=frame)


def board_frames(character):
    return [[point.co.x for point in curve.keyframe_points] for curve in curves_of(board_of(character)).values()]


def closures(take, fps):
    played = api.play(take, fps=fps)
    return (played.first + 1 + np.flatnonzero(played.mouth.movements["[press]"] == 1)).tolist()


def rig_state():
    """All that a bake might add to the file, or leave changed."""
    owners = [*bpy.data.objects, *bpy.data.shape_keys]
    return (
        [[each.name for each in getattr(bpy.data, kind)] for kind in ("objects", "meshes", "armatures", "scenes")],
        [[(each.name, each.value) for each in keys.key_blocks] for keys in bpy.data.shape_keys],
        [each.animation_data and [curve.data_path for curve in each.animation_data.drivers] for each in owners],
        [[bone.constraints.keys() for bone in each.pose.bones] for each in bpy.data.objects if each.pose],
        all_keys(),
    )


def linked(folder, name):
    """Saves the file as a library, and opens a new one with an override of all that was in it."""
    collection = bpy.data.collections.new("Cast")
    bpy.context.scene.collection.children.link(collection)
    for obj in bpy.context.scene.collection.objects:
        collection.objects.link(obj)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, loaded):
        loaded.collections = ["Cast"]
    loaded.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    return bpy.data.objects[name, None]


@pytest.mark.parametrize("rig", RIGS)
def test_a_few_sparse_curves_give_the_lips_of_a_plain_bake(scene, rig):
    ann, mouth, _ = talker(RIGS[rig])
    api.bake(ann, SPEECH)
    plain = measured(mouth, FRAMES)
    api.bake(ann, SPEECH, settings=CONTROLS)
    gap, width = measured(mouth, FRAMES)
    assert np.corrcoef(gap.clip(0), plain[0].clip(0))[0, 1] > 0.95
    assert np.corrcoef(width, plain[1])[0, 1] > 0.9
    assert gap.max() == pytest.approx(plain[0].max(), rel=0.25)
    frames = board_frames(ann)
    keys = sum(map(len, frames))
    assert len(all_keys()) == len(frames) <= 10
    assert keys <= 40 * 10
    assert keys / len(set().union(*frames)) > 2.5


@pytest.mark.parametrize("controls", [False, True])
@pytest.mark.parametrize(
    ("rig", "fps", "step"), [("arkit", 12, 0), ("visemes", 60, 0), ("vowels", 24, 0), ("arkit", 24, 2)]
)
def test_less_density_gives_fewer_keys_and_every_closure_stays(scene, rig, fps, step, controls):
    scene.render.fps, counts = fps, []
    ann, mouth, _ = talker(RIGS[rig])
    played = api.play(SPEECH, Motion(step=step), fps)
    shut = (played.first + np.flatnonzero(played.mouth.movements["[press]"] == 1)).tolist()
    assert len(shut) > 5
    for density in (1, 0.5, 0):
        counts.append(
            api.bake(
                ann, SPEECH, start=0, settings=Settings(Motion(step=step), controls=controls, key_density=density)
            ).keys
        )
        assert measured(mouth, shut)[0].max() < 0.4
    assert counts[0] > counts[1] > counts[2]
    assert counts[2] < 0.7 * counts[0]
    assert measured(mouth, range(1, 5 * fps))[0].max() > 6


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.every_version
def test_each_slider_moves_all_parts_at_once_and_makes_sense_by_itself(scene, rig):
    ann, mouth, teeth = talker(RIGS[rig])
    api.bake(ann, MAPS, settings=CONTROLS)
    pose(ann, 200, Jaw=0.6, Press=0, Rounding=0, Spread=0)
    pose(ann, 210, Jaw=1, Press=1, Rounding=0, Spread=0)
    pose(ann, 220, Jaw=0, Press=0, Rounding=1, Spread=0)
    pose(ann, 230, Jaw=0, Press=0, Rounding=0, Spread=1)
    (gap, width), inner = measured(mouth, [200, 210, 220, 230]), measured(teeth, [200])[0]
    assert gap[0] == pytest.approx(12, abs=1.5)
    assert inner[0] == pytest.approx(gap[0] / 2, abs=0.2)
    assert gap[1] < 0.4
    assert (width[2] < -4, width[3] > 4) == (True, True)


@pytest.mark.parametrize("nla", [False, True])
@pytest.mark.every_version
def test_it_plays_without_the_add_on_or_python_and_clear_leaves_the_rig_as_it_was(scene, tmp_path, nla):
    ann = actor()
    animate(key(ann.children[0], "mouthSmileLeft"), {1: 0.1, 100: 0.6})
    key(ann.children[0], "viseme_aa").value = 0.2
    scene.frame_set(1)
    before = rig_state()

    def shown():
        head, rig = bpy.data.objects["Ann Head"], bpy.data.objects["Ann"]
        return np.vstack([over(FRAMES[::4], lambda: places(head)[0, 2]), bearings(rig, "Head", FRAMES[::4])])

    api.bake(ann, SPEECH, settings=replace(ALIVE, nla=nla))
    baked = shown()
    assert baked.std(axis=1).min() > 0.1
    animated = (each.animation_data for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data)
    assert all(
        curve.driver.is_simple_expression and curve.driver.is_valid for data in animated for curve in data.drivers
    )
    lipsync_addon.unregister()
    try:
        reopen(tmp_path)
        assert shown() == pytest.approx(baked, abs=1e-4)
    finally:
        registration.unregister()
        lipsync_addon.register()
    assert api.clear("Ann") == 1
    bpy.context.scene.frame_set(1)
    assert rig_state() == before


def test_a_whole_face_has_few_curves_and_acts_as_with_plain_keys(scene):
    ann = actor()
    add("Ball").location = 1, -6, 2.2
    face = Face(emotion="angry", look_at="Ball")
    api.bake(ann, SPEECH, settings=Settings(face=face))
    plain = np.vstack([bearings(ann, bone, FRAMES) for bone in ("Head", "LeftEye")])
    keys = api.bake(ann, SPEECH, settings=Settings(face=face, controls=True)).keys
    assert len(all_keys()) <= 24
    assert keys <= 55 * 10
    assert (
        abs(np.vstack([bearings(ann, bone, FRAMES) for bone in ("Head", "LeftEye")]) - plain).mean(axis=1).max() < 0.8
    )
    blocks = lambda: evaluated(bpy.data.objects["Ann Head"]).data.shape_keys.key_blocks  # noqa: E731
    blink, _, scowl = np.array(over(FRAMES, lambda: [blocks()[f"Controls: {name}"].value for name in KEYS[:3]])).T
    assert (blink.max(), np.median(scowl)) == (1, pytest.approx(0.85, abs=0.05))


def test_the_artist_keys_the_same_shapes_and_bones_afterwards_and_they_play_at_once(scene):
    ann = actor()
    head = bpy.data.objects["Ann Head"]
    api.bake(ann, SPEECH, settings=ALIVE)
    frames = range(20, 200, 6)
    height, turn = np.array(over(frames, lambda: places(head)[0, 2])), bearings(ann, "Head", frames)[0]
    animate(key(head, "mouthSmileLeft"), {1: 0.5})
    ann.pose.bones["Head"].rotation_quaternion = np.cos(np.radians(20)), 0, np.sin(np.radians(20)), 0
    ann.pose.bones["Head"].keyframe_insert("rotation_quaternion", frame=1)
    assert over(frames, lambda: places(head)[0, 2]) == pytest.approx(height + 0.5, abs=1e-4)
    assert bearings(ann, "Head", frames)[0] == pytest.approx(turn + 40, abs=1)
    assert api.clear(ann) == 1
    assert (places(head)[0, 2], bearings(ann, "Head", [50])[0, 0]) == pytest.approx((0.5, 40), abs=0.01)


@pytest.mark.parametrize("keys", [VISEMES | {"disgusted": (2, 0, 5)}, ARKIT])
def test_the_lips_close_over_an_emotion_and_over_the_artists_own_expression(scene, keys):
    ann, mouth, _ = talker(keys | {"Snarl": (0, 0, 6)})
    key(mouth, "Snarl").value = 1
    api.bake(ann, MAPS, settings=CONTROLS, emotion="disgusted")
    assert measured(mouth, closures(MAPS, 24))[0].max() < 0.5
    assert measured(mouth, [200])[0] == pytest.approx([6.2], abs=0.1)


@pytest.mark.parametrize("rig", RIGS)
def test_polish_follows_its_strip_and_turning_controls_off_gives_plain_keys_that_hold_it(scene, tmp_path, rig):
    ann, mouth, teeth = talker(RIGS[rig])
    before, strip = rig_state(), add_strip(tmp_path, "line", seconds=4, **babble(4))
    api.bake(ann, strip="line")
    plain = measured(mouth, range(1, 90))
    api.bake(ann, strip="line", settings=CONTROLS)
    opened, shut = 1 + plain[0, 20:40].argmin() + 22, 1 + plain[0, 50:70].argmax() + 50
    pose(ann, opened, Jaw=0.9, Press=0, Bite=0)
    pose(ann, shut, Press=1)
    polished = measured(mouth, [opened, shut])
    assert (polished[0, 0] > 9, polished[0, 1] < 0.4) == (True, True)
    slide(strip, 10)
    api.bake(ann, strip="line", settings=CONTROLS)
    assert measured(mouth, [opened + 10, shut + 10]) == pytest.approx(polished, abs=0.01)
    for frames in (10, 15):
        slide(strip, frames - 10)
        api.bake(ann, strip="line")
        assert board_of(ann) is None
        assert measured(mouth, [opened + frames, shut + frames]) == pytest.approx(polished, abs=0.5)
        assert measured(teeth, [opened + frames])[0] == pytest.approx(polished[0, 0] / 2, abs=0.5)
    assert measured(mouth, range(16, 26)) == pytest.approx(plain[:, :10], abs=0.01)
    api.clear(ann)
    assert rig_state() == before


def test_polish_of_plain_keys_waits_while_controls_is_on(scene):
    ann, mouth, _ = talker()
    api.bake(ann, MAPS, settings=CONTROLS)
    usual = measured(mouth, [20])
    api.bake(ann, MAPS)
    animate(key(mouth, "jawOpen"), {20: 0.9})
    polished = measured(mouth, [20])
    assert "comes back when you turn off Controls" in said(api.bake(ann, MAPS, settings=CONTROLS))
    assert measured(mouth, [20]) == pytest.approx(usual)
    api.bake(ann, MAPS)
    assert measured(mouth, [20]) == pytest.approx(polished)


def test_a_dialogue_stays_up_to_date_and_a_locked_line_keeps_its_controls(scene, tmp_path):
    ann, bob, strips = dialogue(scene, tmp_path)
    scene.lipsync.controls = True
    assert api.bake_dialogue().lines == 4
    assert character_of(board_of(bob)) == bob
    assert api.bake_dialogue().lines == 0
    head = bpy.data.objects["Ann Head"]
    first = over(range(10, 90), lambda: places(head)[0, 2])
    scene.frame_current = 20
    bpy.ops.lipsync.lock(line=strips[0].name)
    scene.lipsync.controls = False
    assert api.bake_dialogue().lines == 3
    assert (board_of(ann) is not None, board_of(bob)) == (True, None)
    assert over(range(10, 90), lambda: places(head)[0, 2]) == pytest.approx(first, abs=1e-4)
    assert np.ptp(over(range(510, 590), lambda: places(head)[0, 2])) > 0.3
    assert api.bake_dialogue().lines == 0


@pytest.mark.program
def test_a_bone_face_follows_the_sliders_and_shuts_over_the_artists_jaw(scene):
    rig, skin = rigify_face(upgraded=True)

    def mouth(frames):
        upper, lower, left, right = np.array(over(frames, lambda: places(skin)[:4])).transpose(1, 0, 2)
        return np.array([upper[:, 2] - lower[:, 2], left[:, 0] - right[:, 0]])

    api.bake(rig, SPEECH)
    plain, shut = mouth(range(1, 100)), closures(SPEECH, 24)
    closed = mouth(shut)[0].max()
    api.bake(rig, SPEECH, settings=CONTROLS)
    assert min(np.corrcoef(one, other)[0, 1] for one, other in zip(mouth(range(1, 100)), plain, strict=True)) > 0.95
    assert mouth(shut)[0].max() < closed + 3e-4
    rest = mouth([400])[0, 0]
    rig.pose.bones["jaw_master"].rotation_quaternion = 1, 0.05, 0, 0
    assert mouth([400])[0, 0] > rest + 3e-3
    assert mouth(shut)[0].max() < closed + 1e-3


def follow(part, name, source, path, expression="x"):
    driver = key(part, name).driver_add("value").driver
    variable = driver.variables.new()
    variable.name, target, driver.expression = "x", variable.targets[0], expression
    target.id_type, target.id, target.data_path = source.id_type, source, path


def test_shapes_that_the_rig_drives_follow_and_its_own_sliders_come_back(scene):
    ann, mouth, teeth = talker(VISEMES)
    follow(teeth, "viseme_aa", mouth.data.shape_keys, 'key_blocks["viseme_aa"].value', "x / 2")
    ann["round"] = 0.1
    ann.update_tag()
    follow(mouth, "viseme_ou", ann, '["round"]')
    bpy.context.view_layer.update()
    before = rig_state()
    api.bake(ann, MAPS, settings=CONTROLS)
    pose(ann, 200, Jaw=0.6, Rounding=0)
    pose(ann, 210, Jaw=0, Rounding=0.4)
    (gap, width), inner = measured(mouth, [200, 210]), measured(teeth, [200])[0]
    assert (gap[0], inner[0], width[1]) == pytest.approx((12.3, 3.2, -3.5), abs=0.2)
    for curve in curves_of(board_of(ann)).values():
        for point in reversed([point for point in curve.keyframe_points if point.co.x > 100]):
            curve.keyframe_points.remove(point)
    api.clear(ann)
    bpy.context.view_layer.update()
    assert (rig_state(), ann["round"]) == (before, pytest.approx(0.1))


@pytest.mark.parametrize("in_library", [False, True])
@pytest.mark.every_version
def test_an_override_takes_controls_and_its_own_keys_still_play(scene, tmp_path, in_library):
    ann = actor()
    ann["switch"] = 0.0
    ann.driver_add('["switch"]')  # as on any real rig, after which an override keeps no new driver
    lips("Lips", ARKIT, parent=ann)
    bpy.data.objects.remove(bpy.data.objects["Ann Head"])
    if in_library:
        api.bake(ann, MAPS, start=1000, settings=ALIVE)
    ann = linked(tmp_path, "Ann")
    api.bake(ann, SPEECH, settings=ALIVE)

    def shown():
        rig, mouth = bpy.data.objects["Ann", None], bpy.data.objects["Lips", None]
        return np.vstack([measured(mouth, FRAMES[::3]), bearings(rig, "Head", FRAMES[::3])])

    baked = shown()
    assert baked.std(axis=1).min() > 0.5
    reopen(tmp_path)
    assert shown() == pytest.approx(baked, abs=1e-3)
    api.bake(bpy.data.objects["Ann", None], SPEECH, settings=ALIVE)
    assert shown() == pytest.approx(baked, abs=1e-3)
    if not in_library:
        animate(key(bpy.data.objects["Lips", None], "mouthStretchLeft"), {1: 0.4})
        assert np.percentile(shown()[1] - baked[1], 75) == pytest.approx(2, abs=0.2)
    api.clear(bpy.data.objects["Ann", None])
    reopen(tmp_path)
    assert np.ptp(shown(), axis=1).max() < 1e-3
    assert shown()[1, 0] == pytest.approx(0 if in_library else 2, abs=0.01)


def test_a_rig_that_cannot_take_controls_gets_one_line_and_nothing_changes(scene, tmp_path):
    toon = add("Toon")
    for name in OCULUS:
        mesh(name, parent=toon)
    ann, mouth, _ = talker()
    capture = tmp_path / "capture.csv"
    capture.write_text("time,jawOpen,mouthPucker\n0,0,0\n0.5,0.6,0.3\n1,0,0\n")
    follow(mouth, "mouthUpperUpLeft", mouth.data.shape_keys, 'key_blocks["jawOpen"].value')
    bpy.context.view_layer.update()
    before = rig_state()
    for character, source, cause in ((toon, MAPS, "is drawn"), (ann, capture, "face capture")):
        with pytest.raises(LipSyncError, match=f"{cause}.*turn off Controls"):
            api.bake(character, source, settings=CONTROLS)
        assert rig_state() == before
    with pytest.raises(LipSyncError, match="linked 'Lips': bake it with Controls in its own file"):
        api.bake(linked(tmp_path, "Ann"), MAPS, settings=CONTROLS)
    assert not bpy.data.actions


def test_a_copy_of_the_character_has_its_own_controls_and_a_deleted_board_comes_back(scene):
    ann, mouth, _ = talker()
    api.bake(ann, MAPS, settings=CONTROLS)
    baked, frames = measured(mouth, range(1, 60)), range(1, 60)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate()
    api.bake("Ann.001", SPEECH, settings=CONTROLS)
    assert measured(mouth, frames) == pytest.approx(baked)
    assert abs(measured(bpy.data.objects["Lips.001"], frames) - baked).max() > 5
    bpy.data.objects.remove(board_of(ann))
    api.bake(ann, MAPS, settings=CONTROLS)
    assert measured(mouth, frames) == pytest.approx(baked)


@pytest.mark.parametrize("algorithm", ["curves", "lookahead"])
def test_the_command_line_gives_controls_for_any_algorithm_and_the_panels_slider_sets_a_key(scene, tmp_path, algorithm):
    ann, mouth, _ = talker(VISEMES)
    add_strip(tmp_path, "line", seconds=4, **babble(4))
    command = ["bake", "--strip", "line", "--object", "Ann", "--algorithm", algorithm]
    command += ["--output", str(tmp_path / "out.blend"), "--force"]
    assert cli.main(command) == 0
    plain = measured(mouth, range(1, 96))[0]
    assert cli.main([*command, "--controls", "--key-density", "2"]) == 2
    assert cli.main([*command, "--controls"]) == 0
    assert np.corrcoef(measured(mouth, range(1, 96))[0], plain)[0, 1] > 0.9
    bpy.context.view_layer.objects.active = mouth
    mouth.select_set(True)
    assert bpy.ops.lipsync.select_controls() == {"FINISHED"}
    assert slider(ann, "Jaw") in bpy.context.selected_pose_bones
    frame = 1 + int(plain.argmax())
    scene.frame_set(frame)
    slider(ann, "Press").lipsync_slider_3 = 1
    assert measured(mouth, [1, frame])[0, 1] < 0.4


@pytest.mark.parametrize("controls", [False, True])
def test_a_line_covers_an_earlier_one_of_the_other_kind(scene, tmp_path, controls):
    ann, mouth, _ = talker()
    later = add_strip(tmp_path, "later", 30, 2, seconds=2, **line_of("map sea map too map"))
    api.bake(ann, strip="later", settings=Settings(controls=controls))
    alone = measured(mouth, range(42, 76))
    api.clear(ann)
    api.bake(ann, SPEECH, settings=Settings(controls=not controls))
    beyond = measured(mouth, range(120, 200))
    api.bake(ann, strip=later.name, settings=Settings(controls=controls))
    assert measured(mouth, range(42, 76)) == pytest.approx(alone, abs=0.05)
    assert measured(mouth, range(120, 200)) == pytest.approx(beyond, abs=0.05)
    assert np.ptp(beyond[0]) > 5


def add_and_bake(character, folder, settings, frame=1):
    add_strip(folder, "line", frame, seconds=10, **babble(10))
    api.bake(character, strip="line", settings=settings)


def test_a_slider_sets_its_key_in_a_line_on_an_nla_track(scene, tmp_path):
    ann, mouth, _ = talker()
    add_and_bake(ann, tmp_path, replace(CONTROLS, nla=True), 50)
    before = measured(mouth, FRAMES)[0]
    widest = FRAMES[before.argmax()]
    scene.frame_set(widest)
    slider(ann, "Press").lipsync_slider_3 = 1
    for _ in range(2):
        after = measured(mouth, FRAMES)[0]
        assert after[before.argmax()] < 0.4
        assert (abs(after - before) > 0.5).sum() < 60  # up to the next keys of Press
        api.bake(ann, strip="line", settings=replace(CONTROLS, nla=True))


def test_the_board_bears_a_renamed_slider_and_apply_scale_and_stays_for_the_next_click(scene, tmp_path):
    ann, mouth, _ = talker()
    add_and_bake(ann, tmp_path, CONTROLS)
    pose(ann, 40, Jaw=1.4, Press=0)
    board, polished = board_of(ann), measured(mouth, FRAMES)
    knobs = [(board.matrix_world @ bone.head)[:] for bone in board.pose.bones]
    board.data.bones["Jaw"].name = "Kiefer"
    bpy.context.view_layer.objects.active = board
    board.select_set(True)
    bpy.ops.object.transform_apply(location=False, rotation=False)
    scene.lipsync.character, scene.lipsync.source, scene.lipsync.strip = ann, "STRIP", "line"
    assert bpy.ops.lipsync.bake() == {"FINISHED"}
    assert measured(mouth, FRAMES) == pytest.approx(polished, abs=1e-3)
    assert np.array([(board.matrix_world @ bone.head)[:] for bone in board.pose.bones]) == pytest.approx(
        np.array(knobs)
    )


def test_a_drawn_mouth_in_a_dialogue_gets_plain_keys_beside_the_others_controls(scene, tmp_path):
    ann, toon = talker()[0], add("Toon")
    drawings = [mesh(f"mouth_{name.removeprefix('viseme_')}", parent=toon) for name in OCULUS]
    for frame, speaker in ((1, ann), (100, toon)):
        add_strip(tmp_path, speaker.name, frame, seconds=3, **babble(3)).lipsync_speaker = speaker
    scene.lipsync.source, scene.lipsync.controls = "DIALOGUE", True
    assert bpy.ops.lipsync.bake() == {"FINISHED"}
    assert board_frames(ann)
    assert not board_of(toon)
    assert len(set(over(range(100, 170), lambda: tuple(each.hide_render for each in drawings)))) > 3


def test_the_board_walks_with_the_chest(scene):
    ann = skeleton({"Chest": ("", (0, 0, 1.2), (0, 0, 1.4)), **BONES, "Neck": ("Chest", *BONES["Neck"][1:])})
    mesh("Head", OCULUS, ann)
    for frame, walked in ((1, 0), (50, 2)):
        ann.pose.bones["Chest"].location.x = walked
        ann.pose.bones["Chest"].keyframe_insert("location", frame=frame)
    api.bake(ann, MAPS, start=100, settings=CONTROLS)
    board = board_of(ann)
    start, end = over((1, 50), lambda: np.array(board.matrix_world @ slider(ann, "Jaw").head))
    assert np.linalg.norm(end - start) == pytest.approx(2, abs=0.01)


def test_polish_of_a_slider_that_the_line_leaves_at_rest_goes_with_the_line(scene, tmp_path):
    ann, strip = actor(), add_strip(tmp_path, "line")
    before = rig_state()
    api.bake(ann, strip="line", settings=ALIVE)
    assert not any(over(range(50), lambda: slider(ann, "Brows").location.x))
    for frame, value in ((15, 0), (20, 0.9), (25, 0)):
        pose(ann, frame, Brows=value)
    slide(strip, 100)
    api.bake(ann, strip="line", settings=ALIVE)
    assert over((20, 120), lambda: slider(ann, "Brows").location.x) == pytest.approx([0, 0.9])
    api.clear(ann)
    assert rig_state() == before


@pytest.mark.parametrize("nla", [False, True])
@pytest.mark.parametrize("is_touched", [False, True])
def test_polish_returns_to_the_sliders_when_controls_is_turned_on_again(scene, tmp_path, is_touched, nla):
    ann, mouth, _ = talker()
    strip, plain, controls = add_strip(tmp_path, "line", seconds=4, **babble(4)), Settings(nla=nla), CONTROLS
    api.bake(ann, strip="line", settings=controls)
    pose(ann, 30, Jaw=0.9, Press=0, Bite=0)
    pose(ann, 70, Rounding=1.2, Jaw=0.7)
    api.bake(ann, strip="line", settings=controls)
    polished, frames = measured(mouth, range(5, 95)), board_frames(ann)
    api.bake(ann, strip="line", settings=plain)
    slide(strip, 10)
    api.bake(ann, strip="line", settings=plain)
    if is_touched and not nla:
        animate(key(mouth, "jawOpen"), {60: 0.8})
    reopen(tmp_path)
    ann, mouth = bpy.data.objects["Ann"], bpy.data.objects["Lips"]
    assert ("is kept" in said(api.bake(ann, strip="line", settings=controls))) == (is_touched and not nla)
    assert measured(mouth, range(15, 105)) == pytest.approx(polished, abs=0.01)
    assert board_frames(ann) == [pytest.approx(np.add(each, 10)) for each in frames]
    api.bake(ann, strip="line", settings=plain)
    assert measured(mouth, [40]) == pytest.approx(polished[:, [25]], abs=0.5)


def test_a_modifier_on_a_slider_keeps_the_board_when_controls_is_turned_off(scene):
    ann, mouth, _ = talker()
    api.bake(ann, MAPS, settings=CONTROLS)
    curves_of(board_of(ann))['pose.bones["Spread"].location', 0].modifiers.new("NOISE")
    after = measured(mouth, range(150, 160))
    api.bake(ann, MAPS)
    assert np.ptp(after[1]) > 0.05
    assert measured(mouth, range(150, 160)) == pytest.approx(after, abs=0.01)


def test_a_listeners_key_stays_on_its_frame_while_controls_is_off(scene, tmp_path):
    ann, _, strips = dialogue(scene, tmp_path)
    api.bake_dialogue(ALIVE)
    pose(ann, 200, Brows=0.9)
    api.bake_dialogue(replace(ALIVE, controls=False))
    slide(strips[0], 17)
    api.bake_dialogue(replace(ALIVE, controls=False))
    api.bake_dialogue(ALIVE)
    assert curves_of(board_of(ann))['pose.bones["Brows"].location', 0].evaluate(200) == pytest.approx(0.9)
