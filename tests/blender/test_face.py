"""The rest of the face, by what the scene shows on each frame."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from bone_scenes import places, rigify_face, skinned
from face_scenes import ALIVE, BONES, KEYS, actor, bearings, dialogue
from lip_scenes import ARKIT, VISEMES, lips, measured
from mathutils import Matrix, Vector
from rig_scenes import OCULUS, add, key, mesh, over
from shots import add_strip, all_keys, animate, curve_of, curves_of, cut, reopen, said, shown, slide
from spoken import line_of, monologue

from lipsync_addon import api, cli
from lipsync_addon.api import Face, LipSyncError, Settings, Take
from lipsync_addon.blender import sample
from lipsync_addon.blender.rig import end_preview, find_rig
from lipsync_addon.blender.rig.edit import editing
from lipsync_addon.core.timeline import Vocalisation
from lipsync_addon.mapping.preset import Target
from lipsync_addon.pipeline.shot import NATURAL_COLUMNS

SPEECH = Take(**monologue(10))
FRAMES = range(-20, 280)


def face_of(rig, frames=FRAMES):
    return np.vstack([shown(frames, f"{rig.name} Head", KEYS).T, *(bearings(rig, bone, frames) / 30 for bone in BONES)])


def test_the_face_is_off_unless_asked_for_and_leaves_the_mouth_as_it_is(scene):
    ann = actor()
    api.bake(ann, SPEECH)
    mouth = all_keys()
    assert np.ptp(face_of(ann), axis=1).max() == 0
    api.bake(ann, SPEECH, settings=ALIVE)
    whole, face = all_keys(), face_of(ann)
    assert {name: whole[name] for name in mouth} == mouth
    assert (face[0].max(), face[1].max() > 0.3, 0.1 < np.ptp(face[6]) < 0.6) == (1, True, True)
    assert abs(face[:, [0, -1]]).max() < 1e-5
    assert max(len(whole[name]) for name in whole.keys() - mouth.keys()) < len(FRAMES) / 3
    api.bake(ann, SPEECH, settings=ALIVE)
    assert all_keys() == whole
    api.bake(ann, SPEECH)
    assert all_keys() == mouth
    assert abs(face_of(ann, [50, 100])).max() < 1e-5


@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION"])
@pytest.mark.every_version
def test_the_head_is_added_to_the_animators_and_the_eyes_stay_on_a_moving_target(scene, mode):
    ann, ball = actor(), add("Ball")
    head = ann.pose.bones["Head"]
    head.rotation_mode = mode
    for frame, turn, x in ((1, -10, -1), (250, 12, 1.5)):
        head.matrix_basis, ball.location = Matrix.Rotation(math.radians(turn), 4, "Y"), (x, -6, 2.2)
        head.keyframe_insert("rotation_quaternion" if mode == "QUATERNION" else "rotation_euler", frame=frame)
        ball.keyframe_insert("location", frame=frame)
    frames = range(20, 230, 2)
    before, own = all_keys(), bearings(ann, "Head", frames)
    api.bake(ann, SPEECH, settings=Settings(face=Face(look_at="Ball", eyes=0.01)))
    added = bearings(ann, "Head", frames) - own
    assert added.std(axis=1).min() > 1
    assert abs(added).max() < 11
    to_ball = np.degrees(np.arctan2(over(frames, lambda: ball.location.x), 5.92))
    left, up = bearings(ann, "LeftEye", frames)
    assert abs(left - to_ball).max() < 2
    assert abs(up - math.degrees(math.atan(0.1))).max() < 2
    api.clear(ann)
    assert all_keys() == before


@pytest.mark.parametrize("is_keyed_first", [False, True])
def test_the_artists_keys_on_the_head_stay_theirs_in_view_and_play_at_once(scene, tmp_path, is_keyed_first):
    ann, strip = actor(), add_strip(tmp_path, "line", seconds=10, **monologue(10))
    head, frames, settings = ann.pose.bones["Head"], range(10, 200, 5), Settings(face=Face(eyes=0))

    def key_a_turn():
        for frame, turn in ((40, 0), (80, 40)):
            head.matrix_basis = Matrix.Rotation(math.radians(turn), 4, "Y")
            head.keyframe_insert("rotation_quaternion", frame=frame)

    def own_frames():
        return [each.co.x for each in curves_of(ann)['pose.bones["Head"].rotation_quaternion', 2].keyframe_points]

    if is_keyed_first:
        key_a_turn()
    api.bake(ann, strip="line", settings=settings)
    if not is_keyed_first:
        key_a_turn()
    together = bearings(ann, "Head", frames)[0]
    slide(strip, 12)
    api.bake(ann, strip="line", settings=settings)
    assert own_frames() == [40, 80]
    api.clear(ann)
    own = bearings(ann, "Head", frames)[0]
    assert (own_frames(), own[-1], len(head.constraints)) == ([40, 80], pytest.approx(40, abs=0.01), 0)
    assert 1 < (together - own).std() < abs(together - own).max() < 11


@pytest.mark.parametrize("nla", [False, True])
@pytest.mark.every_version
def test_blenders_gltf_export_carries_the_heads_motion(scene, tmp_path, nla):
    ann, frames = actor(), range(30, 200, 10)
    api.bake(ann, SPEECH, start=20, settings=Settings(nla=nla, face=Face()))
    baked = bearings(ann, "Head", frames)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "ann.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "ann.glb"))
    assert baked.std(axis=1).min() > 1
    assert bearings(bpy.data.objects["Ann"], "Head", frames) == pytest.approx(baked, abs=0.2)


def test_an_empty_shape_gets_no_curve_unless_a_driver_reads_it(scene):
    ann = actor()
    eyes = mesh("Eyes", [*OCULUS, *KEYS], ann)
    for name in (*OCULUS, *KEYS[1:]):
        key(eyes, name).data[0].co.z -= 1
    target = eyes.driver_add("hide_render").driver.variables.new().targets[0]
    target.id, target.data_path = eyes, 'data.shape_keys.key_blocks["viseme_ou"].value'
    api.bake(ann, SPEECH, settings=ALIVE)
    assert {path.split('"')[1] for path, _ in curves_of(eyes.data.shape_keys)} == {"eyeBlinkLeft", "viseme_ou"}


@pytest.mark.parametrize("prefix", ["Character1_", "mixamorig1:", "Kim"])
def test_bones_that_share_a_prefix_nod_and_look(scene, prefix):
    ann, frames = actor(), range(20, 230, 10)
    add("Ball").location = 1, -6, 2.2
    settings = Settings(face=Face(look_at="Ball"))
    api.bake(ann, SPEECH, settings=settings)
    bob = actor("Bob")
    for bone in bob.data.bones:
        bone.name = prefix + bone.name
    api.bake(bob, SPEECH, settings=settings)
    for bone in BONES:
        assert bearings(bob, prefix + bone, frames) == pytest.approx(bearings(ann, bone, frames), abs=0.01)


def test_the_head_of_a_tool_does_not_nod(scene):
    ann = actor()
    ann.data.bones["Head"].name = "Hammer_Head"
    assert "Skipped head" in said(api.bake(ann, SPEECH, settings=ALIVE))


@pytest.mark.parametrize("placement", ["ACTION", "NLA"])
def test_a_listener_lives_and_watches_and_moving_a_line_changes_only_its_surroundings(scene, tmp_path, placement):
    ann, _, strips = dialogue(scene, tmp_path)
    scene.lipsync.placement, strips[0].lipsync_emotion = placement, "happy"
    bpy.ops.lipsync.bake()
    frames = np.arange(1, 760)
    face = face_of(ann, frames.tolist())
    listening = face[:, 130:470]
    assert (listening[0] == 1).sum() >= 2
    assert listening[6].std() > 0.02
    assert np.median(listening[8]) * 30 == pytest.approx(math.degrees(math.atan(0.4 / 1.34)), abs=2)
    assert abs(np.diff(face[6])).max() * 30 < 1
    assert (face[3, 40], face[3, 210:].max()) == (pytest.approx(0.7, abs=0.05), 0)
    assert api.bake_dialogue().lines == 0

    slide(strips[2], 12)
    assert api.bake_dialogue().lines
    changed = frames[abs(face_of(ann, frames.tolist()) - face).max(axis=0) > 0.03]
    assert 420 < changed.min() < changed.max() < 680


def test_polish_of_the_face_lasts_and_a_line_is_redone_for_its_emotion_or_a_moved_partner(scene, tmp_path):
    _, bob, strips = dialogue(scene, tmp_path)
    bpy.ops.lipsync.bake()
    animate(key(bpy.data.objects["Ann Head"], "browInnerUp"), {30: 0.9, 300: 0.7})
    strips[0].lipsync_emotion, strips[0].lipsync_emotion_amount = "angry", 0.5
    assert api.bake_dialogue().lines == 2  # and Bob's listening
    assert shown([30, 300], names=["browInnerUp"])[:, 0] == pytest.approx([0.9, 0.7])
    assert shown([20, 220], names=["browDownLeft"])[:, 0] == pytest.approx([0.4, 0], abs=0.03)
    bob.name = "Robert"
    assert api.bake_dialogue().lines == 0
    bob.location.x = -0.4
    assert api.bake_dialogue().lines == 4
    reopen(tmp_path)
    assert api.bake_dialogue().lines == 0


def test_a_listeners_pose_stays_on_its_frame_at_any_frame_rate_and_under_a_passing_line(scene, tmp_path):
    _, _, strips = dialogue(scene, tmp_path)
    scene.render.fps = 30
    api.bake_dialogue(ALIVE)
    # At 60 the first line reaches over the first pose, and at 24 the dialogue ends before the last.
    poses, brow = {150: 0.91, 300: 0.82, 785: 0.73}, key(bpy.data.objects["Ann Head"], "browInnerUp")
    animate(brow, poses)
    for fps, frames in ((24, 0), (24, 0), (60, 0), (30, 0), (30, 100), (30, -100)):
        scene.render.fps = fps
        slide(strips[0], frames)
        api.bake_dialogue(ALIVE, redo=True)
        assert [each.co.x for each in curve_of(brow).keyframe_points if each.type == "KEYFRAME"] == list(poses)
        assert shown(poses, names=["browInnerUp"])[:, 0] == pytest.approx(list(poses.values()))


def test_cuts_change_neither_the_speakers_face_nor_the_listeners(scene, tmp_path):
    ann, bob, strips = dialogue(scene, tmp_path)
    strips[0].lipsync_emotion, frames = "happy", range(1, 260)
    api.bake_dialogue(ALIVE)
    before = np.array([face_of(each, frames) for each in (ann, bob)])
    last = cut(cut(strips[0], 30), 61)
    cut(cut(strips[1], 180), 211)
    assert api.bake_dialogue(ALIVE).lines >= 6
    assert np.array([face_of(each, frames) for each in (ann, bob)]) == pytest.approx(before, abs=0.02)
    last.lipsync_emotion = "neutral"
    api.bake_dialogue(ALIVE)
    face = face_of(ann, frames)
    assert face[[0, 6, 7]] == pytest.approx(before[0, [0, 6, 7]], abs=0.02)
    assert face[3, [30, 90]] == pytest.approx([before[0, 3, 30], 0], abs=0.02)


def test_the_voices_of_one_recording_watch_each_other(scene, tmp_path):
    ann, bob = actor(), actor("Bob", x=0.4, turn=180)
    bob.location.y = -1.5
    add_strip(tmp_path, "both", seconds=10, turns=(api.Turn(0, 3.5, "1"), api.Turn(3.5, 10, "2")), **monologue(10))
    line = api.edit(strip="both")
    line.cast("1", ann)
    line.cast("2", bob)
    api.bake_dialogue(ALIVE)
    assert np.median(bearings(ann, "LeftEye", range(100, 220))[0]) == pytest.approx(16.6, abs=2)


def test_blinks_come_around_the_artists_own_and_what_is_lacking_or_locked_is_named(scene):
    head = mesh("Ann Head", [*OCULUS, *KEYS])
    api.bake(head, SPEECH, settings=ALIVE)
    own = FRAMES[int(shown(FRAMES, names=KEYS[:1]).argmax())] + 8
    api.clear(head)
    animate(key(head, "eyeBlinkLeft"), {own - 3: 0, own: 0.7, own + 3: 0})
    animate(key(head, "browInnerUp"), {1: 0.2}).lock = True
    before = shown(range(own - 12, own + 12), names=KEYS)
    report = said(api.bake(head, SPEECH, settings=ALIVE))
    assert shown(range(own - 12, own + 12), names=KEYS) == pytest.approx(before, abs=0.01)
    assert (np.diff(1 * (shown(FRAMES, names=KEYS[:1])[:, 0] > 0.75)) > 0).sum() >= 2
    assert all(each in report for each in ("Skipped head", "Skipped eye", "is locked"))


def test_the_next_bake_notices_lids_that_were_shut_or_opened_since(scene, tmp_path):
    head = mesh("Ann Head", [*OCULUS, "まばたき", "笑い"])
    add_strip(tmp_path, "line", seconds=10, **monologue(10)).lipsync_speaker = head
    scene.lipsync.face.enabled = True
    for shut in (0, 1, 0):
        animate(key(head, "笑い"), {1: shut})
        assert (api.bake_dialogue().lines, api.bake_dialogue().lines) == (1, 0)
        assert max(over(FRAMES, lambda: key(head, "まばたき").value)) == pytest.approx(1 - shut, abs=0.01)


def test_a_double_blink_plays_without_any_left_to_chance_and_one_past_the_strip_is_refused(scene, tmp_path):
    add_strip(tmp_path, "line", seconds=10, **monologue(10)).lipsync_speaker = actor()
    scene.lipsync.face.enabled, scene.lipsync.face.blinks = True, 0
    api.bake_dialogue()
    line = api.edit(strip="line")
    for time in (1, 1.25):
        line.add_gesture("blinks", time)
    with pytest.raises(api.LipSyncError, match="must begin while"):
        line.move(next(each for each in line.gestures if each.kind == "blinks"), 9.5)
    assert np.flatnonzero(shown(range(240), names=KEYS[:1]) == 1).tolist() == [27, 33]


@pytest.mark.parametrize("controls", [False, True])
def test_a_blink_never_pushes_a_lid_past_shut(scene, controls):
    head = mesh("Ann Head", [*OCULUS, "まばたき", "笑い"])
    for name in ("まばたき", "笑い"):
        key(head, name).data[0].co.z -= 1
        key(head, name).data[2].co.z -= 0.5
    animate(key(head, "笑い"), {1: 1, 60: 1, 80: 0.4})
    api.bake(head, SPEECH, settings=Settings(face=Face(), controls=controls))
    lid = np.array(over(FRAMES, lambda: places(head)[2, 2]))
    assert (lid.min(), lid[110:].min(), lid.max()) == pytest.approx((0.5, 0.5, 0.8), abs=0.02)


def test_blinks_give_way_to_smiling_eyes_that_are_keyed_over_a_baked_emotion(scene, tmp_path):
    head = mesh("Ann Head", [*OCULUS, "まばたき", "笑い", "にこり"])
    for name in ("まばたき", "笑い"):
        key(head, name).data[0].co.z -= 1
        key(head, name).data[2].co.z -= 0.5
    strip, happy = add_strip(tmp_path, "line", seconds=10, **monologue(10)), Settings(face=Face(emotion="happy"))
    api.bake(head, strip="line", settings=happy)
    smile = curve_of(key(head, "笑い"))
    assert 0.15 < smile.evaluate(100) < 0.3
    for point in smile.keyframe_points[1:-1]:
        point.co_ui.y = 1
    slide(strip, 7)
    api.bake(head, strip="line", settings=happy)
    assert min(over(FRAMES, lambda: places(head)[2, 2])) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("controls", [False, True])
def test_an_anime_face_laughs_with_its_eyes_shut_in_an_arch(scene, controls):
    head = mesh("Ann Head", [*OCULUS, "まばたき", "笑い", "にこり"])
    key(head, "まばたき").data[2].co.z -= 0.5
    key(head, "笑い").data[2].co += Vector((0.25, 0, -0.5))
    rest = places(head)[2]
    take = replace(SPEECH, vocalisations=(Vocalisation(3, 5, "laugh"),))
    api.bake(head, take, settings=Settings(face=Face(), controls=controls))
    lid = np.array(over(FRAMES, lambda: places(head)[2])) - rest
    assert lid[FRAMES.index(96)] == pytest.approx((0.25, 0, -0.5), abs=0.02)
    assert lid[:, 2].min() > -0.53


@pytest.mark.parametrize("controls", [False, True])
def test_a_dialogue_is_baked_again_where_the_artist_has_keyed_an_expression_since(scene, tmp_path, controls):
    mouth, settings = lips("Lips", VISEMES | {"Snarl": (1, 0, 5)}), Settings(controls=controls)
    for frame in (1, 200):
        add_strip(tmp_path, f"line {frame}", frame, **line_of("map sea map")).lipsync_speaker = mouth
    api.bake_dialogue(settings=settings)
    animate(key(mouth, "Snarl"), {150: 0, 180: 1})
    assert [api.bake_dialogue(settings=settings).lines for _ in range(2)] == [1, 0]
    assert measured(mouth, range(205, 225))[0].min() < 0.5


@pytest.mark.parametrize("controls", [False, True])
def test_the_face_of_a_line_near_the_start_of_the_scene_has_no_keys_before_frame_0(scene, controls):
    api.bake(actor(), SPEECH, start=5, settings=Settings(face=Face(emotion="sad"), controls=controls))
    assert min(action.frame_range[0] for action in bpy.data.actions) == 0


@pytest.mark.parametrize("controls", [False, True])
@pytest.mark.parametrize("is_own", [False, True])
@pytest.mark.parametrize("keys", [VISEMES, ARKIT])
def test_oo_rounds_under_a_smile_and_ee_is_wider(scene, keys, is_own, controls):
    mouth = lips(
        "Lips", keys | {"mouthSmileLeft": (0, 14, 0), "cheekSquintLeft": (0, 0, 0.01), "eyeBlinkLeft": (0, 0, 0.01)}
    )
    take, frames = Take(**line_of("sea sea sea too sea sea")), [33, 42, 51]
    api.bake(mouth, take)
    usual = measured(mouth, frames)[1]
    key(mouth, "mouthSmileLeft").value = 0.7 * is_own
    api.bake(mouth, take, settings=Settings(controls=controls), emotion="neutral" if is_own else "happy")
    ee, _, oo = measured(mouth, [27, 42, 49])[1]
    assert (oo < -2, ee > usual[0] + 6) == (True, True)


def test_the_cheeks_take_the_smile_on_oo_hold_through_a_blink_and_are_uneven(scene):
    names = ["cheekSquintLeft", "cheekSquintRight", "eyeBlinkLeft"]
    head = mesh("Ann Head", [*OCULUS, *names])
    api.bake(head, Take(**line_of("sea too " * 12)), settings=Settings(face=Face(emotion="happy")))
    left, right, blink = shown(range(30, 230), names=names).T
    assert (blink.max(), left.min() > 0.28) == (1, True)
    assert np.median(right / left) == pytest.approx(0.87, abs=0.03)
    assert shown(range(49, 220, 19), names=names)[:3, 0].min() > 1.1 * left.min()


def test_a_keyed_amount_plays_and_one_emotion_flows_into_a_second(scene, tmp_path):
    ann, strip = actor(), add_strip(tmp_path, "line", seconds=10, **monologue(10))
    strip.lipsync_speaker, strip.lipsync_emotion, strip.lipsync_second_emotion = ann, "happy", "angry"
    for frame, share in ((80, 0), (160, 1)):
        strip.lipsync_emotion_amount, strip.lipsync_second_amount = 1 - share, share
        for name in ("lipsync_emotion_amount", "lipsync_second_amount"):
            strip.keyframe_insert(name, frame=frame)
    api.bake_dialogue()
    mixed = shown([50, 120, 200], names=["mouthSmileLeft", "browDownLeft"]) / (0.7, 0.9)
    assert mixed == pytest.approx(np.array([(1, 0), (0.5, 0.5), (0, 1)]), rel=0.2)
    scene.frame_set(30)
    assert api.bake_dialogue().lines == 0
    strip.lipsync_second_amount = 0.3
    strip.keyframe_insert("lipsync_second_amount", frame=200)
    assert api.bake_dialogue().lines == 1


def test_an_emotion_lingers_into_the_next_line_and_the_listener_answers_it(scene, tmp_path):
    ann, bob, strips = dialogue(scene, tmp_path)
    slide(strips[2], -350)
    slide(strips[1], 150)
    api.bake_dialogue()
    strips[0].lipsync_emotion = strips[2].lipsync_emotion = "happy"
    assert api.bake_dialogue().lines == 4
    smile, answer = (face_of(each, range(30, 230))[3] for each in (ann, bob))
    assert smile.min() > 0.25
    assert abs(np.diff(smile)).max() < 0.06
    assert 0.15 < np.median(answer) < 0.3
    assert api.bake_dialogue().lines == 0


def test_baked_gestures_are_marks_to_move_delete_and_add_and_they_last(scene, tmp_path):
    ann, strip = actor(), add_strip(tmp_path, "line", seconds=10, **monologue(10))
    strip.lipsync_speaker, scene.lipsync.face.enabled = ann, True
    api.bake_dialogue()
    line = api.edit(strip="line")

    def blinks(shift=0):
        return (1 + np.flatnonzero(shown(range(1 + shift, 230 + shift), names=KEYS[:1]) == 1)).tolist()

    def marks():
        return [each for each in line.gestures if each.kind == "blinks" and each.start < 9.4]

    first, second, *others = blinks()
    assert [each.start * 24 + 3.2 for each in marks()] == pytest.approx([first, second, *others], abs=0.6)
    assert {each.kind for each in line.gestures} >= {"blinks", "nods"}
    line.delete(marks()[0])
    line.move(marks()[0], 0.25)
    assert blinks() == [second + 6, *others]
    before = bearings(ann, "Head", [82])[1]
    scene.frame_set(78)
    assert bpy.ops.lipsync.add_gesture(kind="nods") == {"FINISHED"}
    assert bearings(ann, "Head", [82])[1] < before - 3
    scene.frame_set(78)
    assert bpy.ops.lipsync.delete_selection() == {"FINISHED"}
    assert bearings(ann, "Head", [82])[1] == pytest.approx(before, abs=0.5)
    line.set_amount(line.take.words[20], 0.9)
    slide(strip, 48)
    reopen(tmp_path)
    api.bake_dialogue()
    assert blinks(48)[0] == second + 6


def test_a_capture_keeps_its_own_blinks_and_gets_some_where_it_has_only_zeros(scene, tmp_path):
    head, frames = mesh("Ann Head", [*OCULUS, "まばたき"]), np.arange(0, 20, 0.05)
    for column, lids, (least, most) in (
        ("まばたき", abs(frames - 5) < 0.06, (1, 1)),
        ("eyeBlinkLeft", 0 * frames, (4, 12)),
    ):
        rows = (f"{time},{time % 1 / 2},{float(lid)}" for time, lid in zip(frames, lids, strict=True))
        (tmp_path / "face.csv").write_text("\n".join([f"time,aa,{column}", *rows]), encoding="utf-8")
        api.bake(head, tmp_path / "face.csv", settings=ALIVE)
        assert least <= (np.diff(1 * (shown(range(480), names=["まばたき"])[:, 0] > 0.8)) > 0).sum() <= most


def test_a_face_does_not_pass_for_a_mouth_and_a_failure_changes_nothing(scene):
    ann = actor()
    with pytest.raises(LipSyncError, match="no object 'Moon' to look at"):
        api.bake(ann, SPEECH, settings=Settings(face=Face(look_at="Moon")))
    for name in OCULUS:
        key(ann.children[0], name).data[0].co.z -= 1
    with pytest.raises(LipSyncError, match="would not move"):
        api.bake(ann, SPEECH, settings=ALIVE)
    assert not bpy.data.actions


@pytest.mark.parametrize(
    ("keys", "algorithm"),
    [
        (VISEMES | {"disgusted": (2, 0, 5)}, "natural"),
        (ARKIT, "natural"),
        (VISEMES | {"disgusted": (2, 0, 5)}, "curves"),
    ],
)
def test_an_emotion_parts_the_lips_but_never_at_a_closure(scene, keys, algorithm):
    mouth, take = lips("Lips", keys), Take(**line_of("map sea map too map"))
    plain = Settings(api.Motion(algorithm))
    api.bake(mouth, take, settings=plain)
    usual = measured(mouth, range(1, 70))[0]
    api.bake(mouth, take, settings=plain, emotion="disgusted")
    gap = measured(mouth, range(1, 70))[0]
    shut = (usual < 0.1) & (np.arange(1, 70) > 12)
    assert shut.sum() >= 3
    assert gap[shut].max() < 0.5
    assert (gap - usual).max() > 1.5


def test_an_artists_own_rows_play_and_go_with_a_preset(scene, tmp_path):
    ann = actor()
    editing.add_target(ann, "[sad]", Target("browDownLeft"))
    editing.remove_target(ann, "[blink]", 0)
    editing.add_target(ann, "aa", Target("viseme_oh", weight=0.1))
    editing.export_preset(ann, tmp_path / "own.json", "Own")
    bob = actor("Bob", x=5)
    api.bake(bob, SPEECH, settings=Settings(preset=str(tmp_path / "own.json"), face=Face(emotion="sad")))
    face = face_of(bob, range(20, 220))
    assert (face[0].max(), face[2].min() > 0.7) == (0, True)


def test_drawn_eyes_blink(scene):
    root = add("Toon")
    mesh("Ann Head", OCULUS, root)
    drawings = [mesh(name, parent=root) for name in ("Eyes_Open", "Eyes_Closed")]
    api.bake(root, SPEECH, settings=ALIVE)
    hidden = np.array(over(FRAMES, lambda: [each.hide_render for each in drawings]))
    assert (hidden.sum(axis=1) == 1).all()
    assert 4 <= hidden[:, 0].sum() <= 24


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.program
def test_rigify_shuts_its_lids_raises_its_brows_and_turns_its_eyes(scene, upgraded):
    rig, _ = rigify_face(upgraded)
    bones = [rig.data.bones[f"DEF-{name}"] for name in ("lid.T.L.002", "lid.B.L.002", "brow.T.L.002")]
    skin = skinned(rig, [(bone.name, bone.head_local) for bone in bones], name="Lids")
    eye = rig.pose.bones["MCH-eye.L"]

    def shown_by(row):
        editing.preview(rig, row)
        heights, way = places(skin)[:, 2], eye.y_axis.copy()
        end_preview()
        return heights, math.degrees(math.atan2(way.x, -way.y))

    (upper, lower, brow), ahead = shown_by("[eyes_open]")
    shut = shown_by("[blink]")[0]
    assert abs(shut[0] - shut[1]) < 0.15 * (upper - lower)
    assert shown_by("[brows_up]")[0][2] > brow + 0.005
    assert shown_by("[look_left]")[1] - ahead == pytest.approx(30, abs=4)


def test_a_capture_drives_lids_eyes_and_head(scene, tmp_path):
    ann, path = actor(), tmp_path / "capture.csv"
    header = "Timecode,BlendShapeCount,JawOpen,EyeBlinkLeft,BrowOuterUpLeft,HeadYaw,HeadPitch,LeftEyeYaw\n"
    rows = (f"10:00:{at // 60:02}:{at % 60:02},61,{at % 20 / 40},{at / 200},0.5,-0.2,0.1,-0.1" for at in range(120))
    path.write_text(header + "\n".join(rows))
    api.bake(ann, path)
    assert not bearings(ann, "Head", [25]).round(3).any()
    report = api.bake(ann, path, settings=ALIVE)
    assert shown([25], names=KEYS[:2])[0] == pytest.approx([0.3, 0.425], abs=0.02)
    assert bearings(ann, "Head", [25])[:, 0] == pytest.approx(np.degrees([0.2, 0.1]), abs=0.5)
    assert bearings(ann, "LeftEye", [25])[0, 0] == pytest.approx(math.degrees(0.3), abs=0.5)
    assert "BrowOuterUpLeft" not in report.unmatched


def test_the_command_line_gives_the_sample_a_face_and_the_strip_keeps_its_emotion(scene, tmp_path):
    sample.add_character(scene)
    add_strip(tmp_path, "line", seconds=10, **monologue(10))
    command = ["bake", "--strip", "line", "--object", "Character", "--output", str(tmp_path / "out.blend")]
    assert cli.main([*command, "--face", "--head", "5"]) == 2
    assert cli.main([*command, "--face", "--emotion", "Happy"]) == 0
    assert scene.sequence_editor.strips["line"].lipsync_emotion == "happy"
    assert shown([100], "Lips", ["mouthSmile"])[0, 0] > 0.5
    nose = bpy.data.objects["Nose"]
    assert np.ptp(over(range(1, 240, 8), lambda: nose.matrix_world.copy()), axis=0).max() > 0.05
    api.bake("Character", strip="line", settings=Settings(face=Face(head=0, eyes=0)))
    frame = 1 + int(shown(range(1, 240), "Eyelids", ["eyeBlinkLeft"]).argmax())

    def seen():
        return scene.ray_cast(bpy.context.evaluated_depsgraph_get(), (0.38, -5, 1.92), (0, 1, 0))[4].name

    assert over([frame - 5, frame], seen) == ["Eyes", "Eyelids"]


def test_lips_are_found_where_rounding_moves_only_one_corner_plainly(scene):
    mouth = lips("Lips", VISEMES)
    for name in VISEMES:
        moved, rest = (key(mouth, each).data for each in (name, "Basis"))
        for point, basis in zip(moved, rest, strict=True):
            if basis.co.x > 0.01:
                point.co.x = basis.co.x
    face = find_rig(mouth, None, NATURAL_COLUMNS).face()
    assert face.corners()[:, 0] == pytest.approx((-0.025, 0.025))
