"""What is driven, constrained or played by the NLA is evaluated through a line, wherever the playhead is."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from bone_scenes import skeleton
from face_scenes import ALIVE, actor, bearings, dialogue
from rig_scenes import add, evaluated, mesh, over
from shots import add_strip, all_keys, person, reopen, set_strip, shown
from spoken import line_of, monologue

from lipsync_addon import api
from lipsync_addon.api import Face, Settings
from lipsync_addon.blender.compat import show_in_sequencer
from lipsync_addon.blender.storage import registration
from lipsync_addon.ui.state import overview

FRAMES = range(20, 110, 3)


def is_up_to_date(frames=(1, 47, 100)):
    """With the playhead on each of these frames, to the panel and to a bake."""

    def standing():
        return {line.status.name for line in overview(bpy.context).lines.values()}, api.bake_dialogue().lines

    return over(frames, standing) == [({"BAKED"}, 0)] * len(frames)


def keyed(struct, path, values):
    for frame, value in values.items():
        setattr(struct, path, value)
        struct.keyframe_insert(path, frame=frame)
    for curve in struct.id_data.animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
    return struct


def driven(struct, path, expression, index=-1, reads=None):
    """`var` in the expression is the data path that it `reads` of an ID."""
    driver = struct.driver_add(path, index).driver
    driver.expression = expression
    if reads:
        target = driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = reads[0].id_type, *reads
    return driver


def pushed_down(owner):
    data = owner.animation_data
    strip = data.nla_tracks.new().strips.new("Own", 1, data.action)
    data.action = None
    return strip


def slider():
    """Its X goes from -1 on frame 1 to 1 on frame 121."""
    return keyed(add("Slider"), "location", {1: (-1, -6, 2), 121: (1, -6, 2)})


@pytest.fixture
def strip(scene, tmp_path):
    strip = add_strip(tmp_path, "a", seconds=5, **line_of("map sea nap too map sea nap too map sea"))
    strip.lipsync_speaker, scene.lipsync.source = person(), "DIALOGUE"
    return strip


def in_a_meta_strip(scene, strip):
    meta = scene.sequence_editor.strips.new_meta("Meta", 2, 1)
    strip.move_to_meta(meta)
    set_strip(meta, right_handle=121)
    return meta


def in_the_nla(scene, strip):
    keyed(strip, "lipsync_strength", {1: 1.5, 61: 0.3})
    pushed_down(scene).scale = 2


def blended(scene, strip):
    keyed(strip, "lipsync_strength", {1: 1.8, 121: 0.1})
    scene.animation_data.action_influence = 0.5


STRENGTHS = {
    "frame": lambda _, strip: driven(strip, "lipsync_strength", "1.5 - frame / 100"),
    "scene's frame": lambda scene, strip: driven(
        strip, "lipsync_strength", "var / 100", reads=(scene, "frame_current")
    ),
    "meta": lambda scene, strip: driven(in_a_meta_strip(scene, strip), "lipsync_strength", "frame / 100"),
    "nla": in_the_nla,
    "blended": blended,
    "object": lambda _, strip: driven(strip, "lipsync_strength", "0.8 - var / 2", reads=(slider(), "location.x")),
}


@pytest.mark.parametrize("kind", STRENGTHS)
@pytest.mark.every_version
def test_a_strength_that_blender_works_out_plays_as_if_it_were_keyed(scene, strip, kind):
    STRENGTHS[kind](scene, strip)
    scene.frame_set(90)
    api.bake_dialogue()
    assert is_up_to_date()
    mouth, holder = shown(FRAMES), strip.parent_meta() or strip
    strengths = over(range(1, 122), lambda: holder.lipsync_strength)
    assert np.ptp(strengths) > 0.7
    scene.animation_data_clear()
    keyed(holder, "lipsync_strength", dict(enumerate(strengths, 1)))
    assert api.bake_dialogue().lines == 1
    assert mouth == pytest.approx(shown(FRAMES), abs=0.01)


def test_a_changed_driver_is_baked_and_a_saved_one_is_up_to_date(strip, tmp_path):
    api.bake_dialogue()
    driver = driven(strip, "lipsync_strength", "frame / 100")
    assert overview(bpy.context).lines["a"].status.name == "OUT_OF_DATE"
    api.bake_dialogue()
    before = shown(FRAMES)
    driver.expression = "frame / 300"
    assert api.bake_dialogue().lines == 1
    assert abs(shown(FRAMES) - before).max() > 0.1
    reopen(tmp_path)
    assert is_up_to_date()


@pytest.mark.program
def test_a_driven_strength_follows_its_sound_through_a_scene_strip(scene, tmp_path):
    edit, ann = bpy.data.scenes.new("Edit"), person()
    strip = add_strip(tmp_path, "a", 101, scene=edit, seconds=5, **line_of("map map map map map map map map map map"))
    edit.sequence_editor.strips.new_scene("Shot", scene, 2, 101)
    show_in_sequencer(edit)
    strip.lipsync_speaker = ann
    driven(strip, "lipsync_strength", "1 if frame < 160 else 0.1")
    api.bake_dialogue()
    early, late = (shown(frames, names=["viseme_aa"]).max() for frames in (range(13, 55), range(70, 110)))
    assert late < early / 2


def test_a_strip_that_is_muted_for_a_time_is_baked(scene, strip):
    keyed(strip, "mute", {1: False, 90: True})
    scene.frame_set(100)
    assert api.bake_dialogue().lines == 1
    assert is_up_to_date()


def test_no_other_setting_can_be_animated(scene):
    groups = (scene.lipsync, scene.lipsync.motion, scene.lipsync.face)
    settings = [each for group in groups for each in group.bl_rna.properties]
    settings += (
        owner.bl_rna.properties[name] for owner, name, _ in registration.PROPERTIES if owner is bpy.types.Strip
    )
    numbers = (each for each in settings if each.type in ("BOOLEAN", "INT", "FLOAT", "ENUM"))
    assert [each.identifier for each in numbers if each.is_animatable] == [
        f"lipsync_{name}" for name in ("strength", "emotion_amount", "second_amount")
    ]


def constrained(obj, kind="COPY_LOCATION", target=None):
    constraint = obj.constraints.new(kind)
    constraint.target = target or slider()
    return constraint


def under_a_constrained_parent(ball):
    ball.parent, ball.location = add("Parent"), (0, 0, 0)
    constrained(ball.parent)


def on_a_path(ball):
    path = add("Path", bpy.data.curves.new("Path", "CURVE"), location=(0, -6, 2))
    spline = path.data.splines.new("POLY")
    spline.points.add(1)
    spline.points[0].co, spline.points[1].co, ball.location = (-1, 0, 0, 1), (1, 0, 0, 1), (0, 0, 0)
    path.data.use_path = True
    keyed(path.data, "eval_time", {1: 0, 121: 100})
    constrained(ball, "FOLLOW_PATH", path)


def on_an_ik_arm(ball):
    arm = skeleton({"Arm": ("", (0, -4, 2), (0, -5, 2)), "Hand": ("Arm", (0, -5, 2), (0, -6, 1.9))})
    constrained(arm.pose.bones["Hand"], "IK")
    ball.parent, ball.parent_type, ball.parent_bone, ball.location = arm, "BONE", "Hand", (0, 0, 0)


def on_a_vertex(ball):
    ball.parent, ball.location = mesh("Cloth", ["Wave"], location=(-1, -5, 2)), (0, 0, 0)
    ball.parent_type, wave = "VERTEX", ball.parent.data.shape_keys.key_blocks["Wave"]
    wave.data[0].co = (2, -1, 0)
    keyed(wave, "value", {1: 0, 121: 1})


def in_a_scaled_strip(ball):
    strip = pushed_down(keyed(ball, "location", {1: (-2, -12, 4), 61: (2, -12, 4)}))
    strip.scale, strip.use_animated_influence = 2, True
    strip.influence = strip.fcurves[0].keyframe_points[0].co.y = 0.5


def by_the_scene(ball):
    scene = bpy.context.scene
    for frame, scene["way"] in ((1, -1.0), (121, 1.0)):
        scene.keyframe_insert('["way"]', frame=frame)
    driven(ball, "location", "var", 0, (scene, '["way"]'))


def cut_between_places(ball):
    driven(ball, "location", "-1 if frame < 62 else 1", 0)


TARGETS = {
    "driver": lambda ball: driven(ball, "location", "frame / 60 - 1", 0),
    "scene's frame": lambda ball: driven(ball, "location", "var / 60 - 1", 0, (bpy.context.scene, "frame_current")),
    "scene's property": by_the_scene,
    "parent": under_a_constrained_parent,
    "path": on_a_path,
    "ik": on_an_ik_arm,
    "vertex": on_a_vertex,
    "nla": in_a_scaled_strip,
    "delta": lambda ball: keyed(ball, "delta_location", {1: (-1, 0, 0), 121: (1, 0, 0)}),
    "jump": cut_between_places,
    "constraint": constrained,
}


@pytest.fixture
def looking(scene, tmp_path):
    """Ann, who looks at Ball."""
    ann, ball = actor(), add("Ball", location=(0, -6, 2))
    add_strip(tmp_path, "a", seconds=5, **monologue(5)).lipsync_speaker = ann
    face, scene.lipsync.source = scene.lipsync.face, "DIALOGUE"
    face.enabled, face.look_at, face.eyes = True, ball, 0.01
    return ann, ball


def off_target(ann, ball):
    """The most degrees by which the eyes miss, sideways."""
    frames = [frame for frame in range(20, 110) if frame not in (61, 62) and frame % 3 != 1]
    eyes = ann.pose.bones["LeftEye"], ann.pose.bones["RightEye"]

    def to_ball():
        return evaluated(ball).matrix_world.translation - ann.matrix_world @ ((eyes[0].head + eyes[1].head) / 2)

    x, y, _ = np.array(over(frames, to_ball)).T
    wanted = np.degrees(np.arctan2(x, -y))
    assert np.ptp(wanted) > 8
    return abs(bearings(ann, "LeftEye", frames)[0] - wanted).max()


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.every_version
def test_the_eyes_stay_on_a_target_however_it_is_moved(scene, looking, kind):
    TARGETS[kind](looking[1])
    scene.frame_set(90)
    api.bake_dialogue()
    assert off_target(*looking) < 2
    assert is_up_to_date()


def test_the_eyes_hold_while_a_constraint_turns_the_head_and_follow_a_change_of_it(looking):
    ann, ball = looking
    constrained(ball)
    turner = keyed(add("Turner"), "rotation_euler", {1: (0, 0.2, 0), 121: (0, -0.1, 0)})
    turning = constrained(ann.pose.bones["Neck"], "COPY_ROTATION", turner)
    turning.owner_space, turning.mix_mode = "LOCAL", "AFTER"
    api.bake_dialogue()
    assert off_target(ann, ball) < 2
    keyed(ball.constraints[0].target, "location", {50: (1, -6, 2)})
    assert api.bake_dialogue().lines == 1
    assert off_target(ann, ball) < 2


@pytest.mark.usefixtures("scene")
def test_a_gaze_that_was_baked_from_keys_alone_is_redone_once_a_constraint_moves_its_target():
    """In this file only Bob, who has one line, looks at Ball."""
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "stored/release2_face.blend"), load_ui=False)
    assert api.bake_dialogue().lines == 0
    constrained(bpy.data.objects["Ball"], target=bpy.data.objects["Ann"])
    assert api.bake_dialogue().lines == 1
    assert is_up_to_date([47])


@pytest.mark.parametrize("placement", ["NLA", "ACTION"])
def test_characters_that_look_at_each_other_do_not_see_the_last_bake(scene, tmp_path, placement):
    ann, bob, _ = dialogue(scene, tmp_path)
    keyed(bob.pose.bones["Head"], "rotation_quaternion", {1: (1, 0, 0.1, 0), 700: (1, 0, -0.1, 0)})
    if placement == "NLA":
        pushed_down(bob)
    hat = add("Hat", location=(0.5, 0, 0))
    hat.parent, hat.parent_type, hat.parent_bone = ann, "BONE", "Head"
    scene.lipsync.placement, scene.lipsync.face.look_at = placement, hat
    api.bake_dialogue()
    first = sorted(all_keys().values())
    assert is_up_to_date((1, 300))
    bpy.ops.lipsync.bake_all_again()
    assert sorted(all_keys().values()) == first


def test_a_bake_leaves_the_frame_unkeyed_poses_simulations_and_handlers_alone(scene, tmp_path):
    ann, bob, strips = dialogue(scene, tmp_path)
    api.bake_dialogue()
    driven(strips[0], "lipsync_strength", "frame / 100")
    cloth, moved = mesh("Cloth"), slider()
    driven(moved, "rotation_euler", "var", 0, (scene, "frame_current"))
    cache = cloth.modifiers.new("Cloth", "CLOTH").point_cache
    constrained(cloth, target=add("Holder")).influence = 0.1
    constrained(bob, target=moved).influence = 0.1
    with bpy.context.temp_override(object=(stone := mesh("Stone"))):
        bpy.ops.rigidbody.object_add()
    *_, fallen = over(range(1, 9), lambda: evaluated(cloth).data.vertices[0].co.z)
    moved.location.x, bob.pose.bones["Head"].rotation_quaternion = 5, (0, 1, 0, 0)
    bpy.context.view_layer.update()
    seen, before = [], (bpy.data.objects.keys(), bpy.data.scenes.keys(), cache.info, cache.is_outdated)
    bpy.app.handlers.frame_change_pre.append(lambda scene, _: seen.append(scene.frame_current))
    api.bake(ann, strip=strips[0].name, settings=Settings(face=Face(look_at="Cloth")))
    api.bake(ann, strip=strips[0].name, settings=ALIVE)
    bpy.context.view_layer.update()
    assert (bpy.data.objects.keys(), bpy.data.scenes.keys(), cache.info, cache.is_outdated) == before
    assert (scene.frame_current, moved.location.x, bob.pose.bones["Head"].rotation_quaternion.x) == (8, 5, 1)
    assert evaluated(cloth).data.vertices[0].co.z == pytest.approx(fallen)
    scene.frame_set(9)
    assert seen == [9]
    assert evaluated(stone).matrix_world.translation.z == pytest.approx(-9.81 / 2 * (8 / 24) ** 2, abs=0.03)
