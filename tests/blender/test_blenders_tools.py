"""A baked line under Blender's own tools. It is known wherever its curves go, and speech never plays twice."""

import bpy
import numpy as np
import pytest
from bone_scenes import skeleton
from editors import (
    bake_action,
    bake_channels,
    curves,
    full_copy,
    generated,
    run,
    select,
    select_keys,
    slide_keys,
    whole,
)
from rig_scenes import OCULUS, add, mesh, new_file, over
from shots import add_strip, all_keys, animate, block, curve_of, cut, move_keys, reopen, said, series, shown, slide
from spoken import line_of, two_voices

from lipsync_addon import api
from lipsync_addon.api import Cue, Face, LipSyncError, Motion, Settings
from lipsync_addon.blender.bake import clear, plans_of
from lipsync_addon.blender.keys.actions import current_layer
from lipsync_addon.blender.scene.reading import Order

ALIVE = Settings(face=Face())
FRAMES = np.arange(1, 130)
BONES = {
    "Body": ("", (0, 0, 1), (0, 0, 1.4)),
    "Neck": ("Body", (0, 0, 1.4), (0, 0, 1.5)),
    "Head": ("Neck", (0, 0, 1.5), (0, 0, 1.7)),
    "LeftEye": ("Head", (0.03, -0.08, 1.6), (0.03, -0.1, 1.6)),
    "RightEye": ("Head", (-0.03, -0.08, 1.6), (-0.03, -0.1, 1.6)),
}
SPEECH = line_of("map too sea nap , map sea too")


def actor(name="Ann"):
    rig = skeleton(BONES)
    rig.name = name
    mesh(f"{name} Head", [*OCULUS, "eyeBlinkLeft", "browInnerUp", "mouthSmile"], rig)
    mesh(f"{name} Teeth", ["viseme_aa", "viseme_PP"], rig)
    return rig


def turn(rig, bone, angles):
    for frame, angle in angles.items():
        rig.pose.bones[bone].rotation_quaternion = np.cos(angle / 2), 0, np.sin(angle / 2), 0
        rig.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)


def ann():
    return bpy.data.objects["Ann"]


def a_strip():
    return bpy.context.scene.sequence_editor.strips["a"]


def pose(frames=FRAMES, name="Ann"):
    rig = bpy.data.objects[name]

    def turned(bone):
        return rig.convert_space(
            pose_bone=bone, matrix=bone.matrix, from_space="POSE", to_space="LOCAL"
        ).to_quaternion()

    turns = over(frames, lambda: [number for bone in rig.pose.bones for number in turned(bone)])
    return np.hstack([shown(frames, f"{name} Head"), shown(frames, f"{name} Teeth", ["viseme_aa"]), turns])


@pytest.fixture
def blocked(scene, tmp_path):
    """Ann's own animation, before she says a line from frame 21."""
    rig = actor()
    turn(rig, "Body", {1: 0, 50: 0.4, 100: -0.2})
    turn(rig, "Head", {25: 0, 60: 0.5, 90: 0.1})
    animate(block("viseme_E"), {-10: 0.1, 50: 0.3, 200: 0})
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = rig
    return pose()


@pytest.fixture
def baked(blocked):
    api.bake_dialogue(ALIVE)
    animate(block(), {37: 0.33})
    animate(block(obj="Ann Teeth"), {37: 0.33})
    return pose()


def merge_animation():
    other = add("Prop")
    other.keyframe_insert("location", frame=1)
    select(other, *whole(ann()))
    run("anim.merge_animation")


def separate_slots():
    merge_animation()
    run("anim.separate_slots")


def duplicate_slot():
    with bpy.context.temp_override(animated_id=block().id_data):
        bpy.ops.anim.slot_new_for_id()


def bake_all_frames():
    bake_channels(ann(), -20, 220, remove_outside_range=True)


def bake_some_frames():
    bake_channels(ann(), 1, 60)


def bake_keys():
    select_keys(ann(), generated)
    run("graph.bake_keys")


def bake_the_pose():
    bake_action(ann(), 1, 160, clean_curves=True)


def purge_and_reopen(folder):
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    reopen(folder)


def append(folder):
    reopen(folder)
    new_file()
    with bpy.data.libraries.load(str(folder / "shot.blend")) as (there, appended):
        appended.objects = [name for name in there.objects if name.startswith("Ann")]
    for obj in appended.objects:
        bpy.context.scene.collection.objects.link(obj)
    add_strip(folder, "a", 21, seconds=4, **SPEECH).lipsync_speaker = ann()
    api.bake_dialogue(ALIVE)


TOOLS = [separate_slots, duplicate_slot, bake_all_frames, bake_some_frames, bake_keys, bake_the_pose, merge_animation]


@pytest.mark.every_version
@pytest.mark.parametrize(
    ("tool", "then"),
    [
        *((tool, None) for tool in TOOLS),
        (bake_the_pose, append),
        (merge_animation, append),
        (merge_animation, purge_and_reopen),
    ],
)
def test_a_line_is_known_wherever_its_curves_went(blocked, baked, tmp_path, tool, then):
    tool()
    if then:
        then(tmp_path)
    assert api.bake_dialogue(ALIVE, redo=True).lines == 1
    assert pose() == pytest.approx(baked, abs=0.005)
    assert api.clear("Ann") == 1
    assert pose() == pytest.approx(blocked, abs=0.002)
    assert not any(key.type == "GENERATED" for curve in curves(ann()) for key in curve.keyframe_points)


@pytest.mark.parametrize("tool", [merge_animation, bake_all_frames, bake_the_pose])
def test_only_the_polish_goes_along_with_the_strip_afterwards(baked, tool):
    tool()
    slide(a_strip(), 300)
    weak = Settings(Motion(strength=0.5), face=Face())
    api.bake_dialogue(weak)
    assert (series("aa", [337]), series("aa", FRAMES).max()) == (pytest.approx(0.33), 0)
    (plan,) = plans_of([Order(bpy.context.scene, ann(), weak)])
    polished = [each.address.path for record in plan.records for each in record.polish]
    assert polished == ['key_blocks["viseme_aa"].value'] * 2


@pytest.mark.parametrize("tool", [bake_all_frames, bake_some_frames, bake_the_pose])
def test_resampled_keys_that_were_moved_with_their_strip_are_as_if_baked_there(blocked, baked, tool):
    tool()
    move_keys(60)
    slide(a_strip(), 60)
    api.bake_dialogue(ALIVE)
    mouth = slice(15)  # the listening face is left to chance, frame by frame
    assert pose(FRAMES + 60)[:, mouth] == pytest.approx(baked[:, mouth], abs=0.005)
    assert pose(FRAMES + 60) == pytest.approx(baked, abs=0.08)
    api.clear("Ann")
    assert pose(FRAMES + 60) == pytest.approx(blocked, abs=0.002)


@pytest.mark.parametrize("clear_constraints", [False, True])
def test_a_baked_action_with_cleaned_curves_plays_the_same_after_a_bake(baked, clear_constraints):
    bake_action(ann(), 1, 160, clean_curves=True, visual_keying=True, clear_constraints=clear_constraints)
    api.bake_dialogue(ALIVE, redo=True)
    assert pose(range(30, 91)) == pytest.approx(baked[29:90], abs=0.005)


def test_polish_of_resampled_keys_is_kept(baked):
    bake_all_frames()
    animate(block("viseme_ou"), {50: 0.11})
    slide(a_strip(), 200)
    api.bake_dialogue(Settings(Motion(strength=0.5), face=Face()))
    assert (series("aa", [237]), series("ou", [250])) == pytest.approx((0.33, 0.11))
    assert series("ih", FRAMES + 200).max() < 0.8 * baked[:, 11].max()


def test_resampled_keys_that_were_scaled_do_not_get_speech_added(baked):
    bake_all_frames()
    move_keys(30, scale=1.25)
    api.bake_dialogue(ALIVE)
    assert series("ih", range(1, 220)).sum() == pytest.approx(baked[:, 11].sum(), rel=0.15)


def test_a_strip_that_is_slid_in_a_full_copy_of_the_scene_takes_its_line_along(scene, baked):
    copy = full_copy()
    with bpy.context.temp_override(scene=copy, view_layer=copy.view_layers[0]):
        slide(a_strip(), 200)
        api.bake_dialogue(ALIVE)
        assert series("aa", [237], "Ann Head.001") == pytest.approx(0.33)
        assert not series("aa", FRAMES, "Ann Head.001").any()
    bpy.context.window_manager.windows[0].scene = scene
    assert api.bake_dialogue(ALIVE).lines == 0
    assert pose() == pytest.approx(baked)


def test_the_voices_of_a_recording_go_to_the_copies_of_their_characters(scene, tmp_path):
    add_strip(tmp_path, "a", seconds=6, **two_voices())
    line = api.edit(strip="a")
    for voice, name in enumerate(("Ann", "Bob"), 1):
        line.cast(voice, actor(name))
    api.bake_dialogue()
    before = [shown(FRAMES, f"{name} Head") for name in ("Ann", "Bob")]
    copy = full_copy()
    slide(copy.sequence_editor.strips[0], 200)
    api.bake_dialogue()
    assert np.allclose([shown(FRAMES + 200, f"{name} Head.001") for name in ("Ann", "Bob")], before, atol=1e-4)


@pytest.mark.parametrize("kind", ["FULL_COPY", "LINK_COPY"])
def test_kept_polish_outlasts_the_scene_that_it_was_put_aside_in(scene, baked, kind):
    window, first = bpy.context.window_manager.windows[0], scene
    if kind == "LINK_COPY":
        window.scene = scene.copy()
    a_strip().mute = True
    api.bake_dialogue(ALIVE)
    doomed, window.scene = window.scene, full_copy() if kind == "FULL_COPY" else first
    bpy.data.scenes.remove(doomed)
    a_strip().mute = False
    api.bake_dialogue(ALIVE)
    assert series("aa", [37], "Ann Head.001" if kind == "FULL_COPY" else "Ann Head") == pytest.approx(0.33)


@pytest.mark.parametrize("again", [False, True])
def test_the_heads_own_keys_stay_in_step_with_the_bodys(blocked, baked, again):
    select_keys(ann(), lambda curve, _key: curve.data_path.startswith("pose"))
    slide_keys(8)
    if again:
        api.bake_dialogue(ALIVE, redo=True)
        assert shown(FRAMES) == pytest.approx(baked[:, :14], abs=0.005)
    api.clear("Ann")
    assert pose(FRAMES + 8)[:, 15:] == pytest.approx(blocked[:, 15:], abs=1e-4)


def test_a_nudge_of_only_the_speech_leaves_the_heads_own_keys(blocked, baked):
    select_keys(ann(), lambda curve, key: generated(curve, key) or "viseme_aa" in curve.data_path)
    slide_keys(2)
    api.clear("Ann")
    assert pose() == pytest.approx(blocked, abs=1e-4)


def test_a_nudge_comes_back_with_a_strip_that_was_deleted(scene, tmp_path):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue()
    move_keys(-2)
    nudged = shown(FRAMES)
    scene.sequence_editor.strips.remove(a_strip())
    api.bake_dialogue()
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = ann()
    api.bake_dialogue()
    assert shown(FRAMES) == pytest.approx(nudged, abs=1e-4)


def test_keys_that_are_cut_and_pasted_on_another_shape_are_the_artists(baked):
    animate(block("mouthSmile"), {0: 0})
    select_keys(ann(), lambda curve, _key: "viseme_ih" in curve.data_path)
    run("graph.copy")
    run("graph.delete", confirm=False)
    select_keys(ann(), lambda curve, _key: "mouthSmile" in curve.data_path)
    run("graph.paste", offset="NONE")
    smile = shown(FRAMES, names=["mouthSmile"])
    assert smile.max() > 0.5
    for step in (lambda: api.bake_dialogue(ALIVE, redo=True), lambda: api.clear("Ann")):
        step()
        assert shown(FRAMES, names=["mouthSmile"]) == pytest.approx(smile)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("graph.interpolation_type", {"type": "CONSTANT"}),
        ("graph.interpolation_type", {"type": "ELASTIC"}),
        ("graph.handle_type", {"type": "VECTOR"}),
        ("graph.smooth", {}),
        ("graph.gaussian_smooth", {}),
        ("graph.scale_average", {"factor": 0.5}),
    ],
)
@pytest.mark.parametrize("again", [False, True])
def test_clear_gives_a_curve_back_after_all_its_generated_keys_were_changed(scene, tmp_path, name, options, again):
    animate(block(obj=actor().children[0].name), {-10: 0.1, 50: 0.4, 200: 0, 230: 0.5})
    original = all_keys()
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = ann()
    api.bake_dialogue()
    select_keys(ann(), generated)
    run(name, **options)
    if again:
        api.bake_dialogue(redo=True)
    api.clear("Ann")
    assert all_keys() == original


@pytest.mark.every_version
@pytest.mark.parametrize("nla", [False, True])
def test_a_modifier_on_a_baked_curve_stays(scene, tmp_path, nla):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(Settings(nla=nla))
    curve_of(block("viseme_TH")).modifiers.new("NOISE").scale = 3
    noisy = shown(range(35, 100))
    assert noisy[:, 2].max() > 0.1
    api.bake_dialogue(Settings(nla=nla), redo=True)
    assert shown(range(35, 100)) == pytest.approx(noisy)
    api.clear("Ann")
    assert [(each.type, each.scale) for curve in curves(ann()) for each in curve.modifiers] == [("NOISE", 3)]


def test_a_keyed_influence_of_an_nla_strip_goes_along_with_its_line(scene, tmp_path):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(Settings(nla=True))
    strip = block().id_data.animation_data.nla_tracks[0].strips[0]
    strip.use_animated_influence = True
    for frame, strip.influence in ((30, 1), (100, 0)):
        strip.keyframe_insert("influence", frame=frame)
    fading = shown(range(35, 100))
    slide(a_strip(), 100)
    api.bake_dialogue(Settings(nla=True))
    assert shown(range(135, 200)) == pytest.approx(fading, abs=1e-4)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_of_an_nla_strip_is_the_artists(scene, tmp_path, linked):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(Settings(nla=True))
    select(*whole(ann()))
    run("nla.select_all", action="SELECT")
    run("nla.duplicate", linked=linked)
    run("transform.transform", "NLA_EDITOR", mode="TRANSLATION", value=(200, 0, 0, 0))
    for track in block().id_data.animation_data.nla_tracks:
        track.strips[0].extrapolation = "NOTHING"
    again = shown(range(235, 300))
    assert again.max() > 0.5
    for _ in range(2):
        api.bake_dialogue(Settings(nla=True), redo=True)
    api.clear("Ann")
    assert shown(range(235, 300)) == pytest.approx(again)


@pytest.mark.parametrize("shift", [0, 200])
def test_both_halves_of_a_split_nla_strip_are_the_line(scene, tmp_path, shift):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(Settings(nla=True))
    select(*whole(ann()))
    scene.frame_set(60)
    run("nla.select_all", action="SELECT")
    run("nla.split")
    slide(a_strip(), shift)
    api.bake_dialogue(Settings(nla=True), redo=True)
    assert (shown(FRAMES + 200 - shift).max(), shown(FRAMES + shift).max()) == (0, 1)


@pytest.mark.parametrize("shift", [0, 7, 40])
def test_all_poses_return_when_two_lines_are_slid_apart_again(scene, tmp_path, shift):
    rig, other = actor(), line_of("sea map map too nap sea")
    strips = [add_strip(tmp_path, "a", 1, seconds=4, **SPEECH), add_strip(tmp_path, "b", 201, 2, seconds=4, **other)]
    for strip in strips:
        strip.lipsync_speaker = rig
    api.bake_dialogue()
    for number, shape in enumerate(("aa", "ou", "TH")):
        frames = [*range(15 + number, 68, 4), *range(215, 268, 3)]
        animate(block(f"viseme_{shape}"), {frame: frame % 7 / 10 + 0.05 for frame in frames})
    polished = shown(range(320))
    for frames in (shift - 200, 200 - shift):
        slide(strips[1], frames)
        api.bake_dialogue()
    assert shown(range(320)) == pytest.approx(polished, abs=0.02)


def unlink_the_action():
    block().id_data.animation_data_clear()


def delete_the_action():
    bpy.data.actions.remove(block().id_data.animation_data.action)


def delete_the_channels():
    select_keys(ann())
    run("anim.channels_delete", "FCURVES")


@pytest.mark.parametrize("frame", [1, 37])
@pytest.mark.parametrize(
    ("remove", "value"), [(delete_the_action, 0.3), (unlink_the_action, 0.301724), (delete_the_channels, 0.301724)]
)
def test_a_slider_that_is_set_after_the_animation_was_removed_is_the_artists_pose(
    scene, tmp_path, remove, value, frame
):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue()
    scene.frame_set(frame)
    remove()
    assert (block().value > 0.3) == (frame == 37)
    block("viseme_ih").value = value
    api.bake_dialogue()
    assert shown([1, 200]) == pytest.approx(np.array([[0] * 11 + [value, 0, 0]] * 2))


def two_on_one_board(folder):
    board = add("Board")
    for number, name in enumerate(("Ann", "Bob")):
        head = mesh(name, ["viseme_aa"])
        board[name] = 0.0
        board.update_tag()
        driver = block("viseme_aa", name).driver_add("value").driver
        driver.type, target = "SUM", driver.variables.new().targets[0]
        target.id, target.data_path = board, f'["{name}"]'
        add_strip(folder, name, 1 + 100 * number, cues=[Cue(0.5, 1, "aa")]).lipsync_speaker = head
    return board


def test_two_characters_with_controls_in_one_place_are_baked_and_cleared_together(scene, tmp_path):
    two_on_one_board(tmp_path)
    scene.lipsync.source = "DIALOGUE"
    assert api.bake_dialogue().lines == 2
    assert min(series("aa", [19], "Ann"), series("aa", [119], "Bob")) > 0.5
    assert api.bake_dialogue().up_to_date == 2
    bpy.ops.lipsync.clear()
    assert not all_keys()


def test_nothing_changes_if_the_second_of_them_fails(scene, tmp_path):
    two_on_one_board(tmp_path)["Bob"] = 1.0
    block("viseme_aa", "Bob").data[0].co.z -= 1
    with pytest.raises(LipSyncError, match="'Bob' would not move"):
        api.bake_dialogue()
    assert not all_keys()


def test_keys_that_are_pasted_on_another_character_stay_when_that_is_cleared(baked):
    bob = actor("Bob")
    api.bake_dialogue(ALIVE)
    scene, keys = bpy.context.scene, block().id_data
    copy = keys.animation_data.action.copy()
    del copy["lipsync"]
    data = block(obj="Bob Head").id_data.animation_data_create()
    data.action = copy
    data.action_slot = copy.slots[keys.animation_data.action_slot.identifier]
    member = scene.lipsync_cast.add()  # as if Bob were a copy of Ann, who knows her lines
    member.character, member.version, member.memory = bob, scene.lipsync_cast[0].version, scene.lipsync_cast[0].memory
    assert api.clear(bob) == 0
    assert shown(FRAMES, "Bob Head") == pytest.approx(baked[:, :14])


def test_a_copy_of_another_lines_keys_is_covered_until_clear(scene, tmp_path):
    strip = add_strip(tmp_path, "a", 21, seconds=4, **SPEECH)
    strip.lipsync_speaker = actor()
    api.bake_dialogue()
    plain, said_once = shown(FRAMES), range(45, 100)
    forget_the_records()
    slide(strip, 10)
    api.bake_dialogue()
    assert shown(said_once) == pytest.approx(plain[34:89], abs=1e-4)
    api.clear("Ann")
    assert shown(FRAMES) == pytest.approx(plain, abs=1e-4)


def test_speech_is_added_to_baked_keys_that_were_pasted_on_one_shape(scene, tmp_path):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    for key in animate(block("viseme_TH"), {40: 0.2, 60: 0.6, 80: 0.2}).keyframe_points:
        key.type = "GENERATED"
    api.bake_dialogue()
    assert series("TH", [60]) == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("is_resampled", [False, True])
def test_parts_with_the_same_curves_each_find_their_own_record(scene, tmp_path, is_resampled):
    rig = actor()
    for part in ("Eye", "Tongue"):
        mesh(f"Ann {part}", OCULUS, rig)
    for name, value in (("Ann Head", 0.5), ("Ann Tongue", 0.2)):
        animate(block("viseme_TH", name), {40: 0, 50: value, 60: 0})
    original = [shown(FRAMES, f"Ann {part}") for part in ("Head", "Eye", "Tongue")]
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = rig
    api.bake_dialogue()
    merge_animation()
    if is_resampled:
        bake_all_frames()
    api.clear("Ann")
    assert np.allclose([shown(FRAMES, f"Ann {part}") for part in ("Head", "Eye", "Tongue")], original, atol=1e-4)


def test_samples_on_twos_get_no_speech_added_and_leave_nothing_behind(blocked, baked):
    bake_channels(ann(), -19, 220, step=2)
    on_twos = pose()
    api.bake_dialogue(ALIVE, redo=True)
    assert pose()[::2] == pytest.approx(on_twos[::2], abs=0.005)
    api.clear("Ann")
    assert shown(FRAMES, names=["viseme_sil"]).max() == 0
    assert pose() == pytest.approx(blocked, abs=0.005)


def test_clean_keyframes_does_not_leave_a_pose_stuck(scene, tmp_path):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    animate(block("viseme_TH"), {10: 0, 50: 0.3, 118: 0})
    api.bake_dialogue()
    select_keys(ann())
    run("graph.clean", threshold=0.02)
    assert 118 not in [key.co.x for key in curve_of(block("viseme_TH")).keyframe_points]
    for step in (lambda: api.bake_dialogue(redo=True), lambda: api.clear("Ann")):
        step()
        assert series("TH", [50, 130]) == pytest.approx([0.3, 0], abs=0.02)


@pytest.mark.parametrize("frame", [36, 45, 60])
def test_a_cut_changes_nothing_of_a_polished_nla_strip(scene, tmp_path, frame):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(Settings(nla=True))
    (bag,) = (each for each in bpy.data.actions["a"].layers[0].strips[0].channelbags if len(each.fcurves) > 2)
    bag.fcurves.find('key_blocks["viseme_ou"].value').keyframe_points.insert(33, 0.9)
    polished = shown(FRAMES)
    cut(a_strip(), frame)
    for redo in (False, True):
        api.bake_dialogue(Settings(nla=True), redo=redo)
        assert shown(FRAMES) == pytest.approx(polished, abs=0.05)


@pytest.mark.parametrize("advance", [-80, 80])
def test_the_face_and_the_mouth_go_over_to_the_next_nla_strip_together(scene, tmp_path, advance):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(settings := Settings(Motion(advance=advance), nla=True, face=Face()))
    uncut = shown(FRAMES)
    cut(a_strip(), 38)
    api.bake_dialogue(settings)
    assert shown(FRAMES) == pytest.approx(uncut, abs=0.05)


@pytest.mark.parametrize("is_flattened", [False, True])
@pytest.mark.parametrize("clears", [False, True])
def test_a_line_that_bake_action_copied_from_its_track_is_kept_and_named(scene, tmp_path, clears, is_flattened):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = rig = actor()
    api.bake_dialogue(Settings(nla=True, face=Face()))
    if is_flattened:
        bake_action(rig, 1, 160, visual_keying=True)
        data = rig.animation_data
        data.nla_tracks.new().strips.new("Flattened", 1, data.action)
        data.action = None
    slide(a_strip(), 200)
    select(rig)
    notes = clear([(scene, rig)])[1] if clears else api.bake_dialogue(Settings(nla=True, face=Face())).messages()
    assert any("still say a where it was" in str(note) for note in notes) == is_flattened


@pytest.mark.parametrize("nla", [False, True])
def test_a_strip_takes_over_the_line_of_its_file(scene, tmp_path, nla):
    strip, rig = add_strip(tmp_path, "a", 21, seconds=4, **SPEECH), actor()
    api.bake(rig, strip.sound.filepath, start=21)
    animate(block(), {37: 0.33})
    polished = shown(FRAMES)
    strip.lipsync_speaker = rig
    for frames in (0, 200):
        slide(strip, frames)
        api.bake_dialogue(Settings(nla=nla))
        assert shown(FRAMES + frames) == pytest.approx(polished, abs=0.02)
    assert not shown(FRAMES).any()


@pytest.mark.parametrize(("step", "is_new_action"), [(1, True), (30, True), (1, False)])
@pytest.mark.parametrize("seed", [0, 10, 13, 15])
def test_a_head_that_the_artist_animated_anew_is_not_taken_for_a_line(scene, tmp_path, seed, step, is_new_action):
    chance = np.random.default_rng(seed)
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = rig = actor()
    for frame in (75, 55, 40):
        cut(a_strip(), frame)
    api.bake_dialogue(Settings(face=Face(seed=seed, eyes=0)))
    if is_new_action:
        rig.animation_data.action = None
    else:
        current_layer(rig).channelbag().fcurves.clear()
    frames = np.arange(1, 1200) + (0 if is_new_action else 300)
    for bone in ("Head", "Neck"):
        wander = np.convolve(chance.normal(size=len(frames)), np.hanning(25), "same") / 20
        turn(rig, bone, dict(zip(frames[::step].tolist(), wander[::step], strict=True)))
    own = pose(range(1, 1200, 7))[:, -20:]
    api.bake_dialogue(ALIVE)
    api.clear(rig)
    assert pose(range(1, 1200, 7))[:, -20:] == pytest.approx(own, abs=1e-3)


def test_a_scaled_nla_strip_is_out_of_date(scene, tmp_path):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue(Settings(nla=True))
    plain = shown(FRAMES)
    block().id_data.animation_data.nla_tracks[0].strips[0].scale = 1.2
    assert "on the sound again" in said(api.bake_dialogue(Settings(nla=True)))
    assert shown(FRAMES) == pytest.approx(plain)


def two_lines(folder):
    rig = actor()
    for name, frame in (("a", 1), ("b", 221)):
        add_strip(folder, name, frame, seconds=4, **SPEECH).lipsync_speaker = rig
    api.bake_dialogue(ALIVE)
    return rig


@pytest.mark.parametrize(("name", "frames"), [("a", 20), ("a", -40), ("b", -45), ("b", 50)])
def test_a_head_that_is_keyed_between_lines_stays_on_its_frame(scene, tmp_path, name, frames):
    head = (rig := two_lines(tmp_path)).pose.bones["Head"]
    turn(rig, "Head", {160: 0.6})
    slide(scene.sequence_editor.strips[name], frames)
    for redo in (False, True):
        assert "polish" not in said(api.bake_dialogue(ALIVE, redo=redo)).lower()
        assert over([160], lambda: head.rotation_quaternion.y) == pytest.approx([np.sin(0.3)])


@pytest.mark.parametrize(("name", "options"), [("graph.smooth", {}), ("graph.decimate", {"factor": 0.8})])
def test_polish_of_whole_curves_has_its_place_where_two_lines_meet(scene, tmp_path, name, options):
    select_keys(two_lines(tmp_path))
    run(name, **options)
    assert "no place" not in said(api.bake_dialogue(ALIVE, redo=True))


def test_an_appended_character_brings_the_edits_of_its_words(scene, tmp_path):
    add_strip(tmp_path, "a", 21, seconds=4, **SPEECH).lipsync_speaker = actor()
    api.bake_dialogue()
    line = api.edit(strip="a")
    line.set_viseme(line.take.cues[1], "oh")
    edited = shown(FRAMES)
    reopen(tmp_path)
    new_file()
    with bpy.data.libraries.load(str(tmp_path / "shot.blend")) as (there, appended):
        appended.objects = there.objects
    for obj in appended.objects:
        bpy.context.scene.collection.objects.link(obj)
    add_strip(tmp_path, "a", 21, cues=None, seconds=4).lipsync_speaker = ann()
    api.bake_dialogue(redo=True)
    assert shown(FRAMES) == pytest.approx(edited)


def forget_the_records():
    for action in bpy.data.actions:
        action.pop("lipsync", None)


@pytest.mark.parametrize("tool", [None, bake_all_frames])
def test_keys_without_a_record_are_kept_and_named_and_get_no_speech_added(baked, tool):
    if tool:
        tool()
    forget_the_records()
    assert "already say a" in said(api.bake_dialogue(ALIVE))
    assert pose() == pytest.approx(baked, abs=0.005)
