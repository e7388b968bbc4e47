"""What an export writes, replaces and leaves alone."""

import json

import bpy
import pytest
from drawn_scenes import sprite
from face_scenes import ALIVE
from rig_scenes import key
from shots import add_strip, all_keys, slide
from spoken import line_of

from lipsync_addon import api
from lipsync_addon.api import LipSyncError
from lipsync_addon.cli import main
from lipsync_addon.core.steps import Pause
from lipsync_addon.core.timeline import Mood
from lipsync_addon.export import SUFFIXES, exporting


def clips_in(path):
    return {clip["name"]: clip for clip in json.loads(path.with_suffix(".json").read_bytes())["clips"]}


def state():
    poses = [bone.matrix.copy() for obj in bpy.data.objects if obj.pose for bone in obj.pose.bones]
    values = [block.value for keys in bpy.data.shape_keys for block in keys.key_blocks]
    selected = [obj.name for obj in bpy.context.selected_objects]
    names = {(each.id_type, each.name, each.users) for each in bpy.data.user_map()}
    return names, all_keys(), poses, values, selected, bpy.context.mode, bpy.context.scene.frame_current


@pytest.mark.every_version
@pytest.mark.parametrize("suffix", [".vmd", ".glb", ".fbx"])
def test_the_open_file_stays_as_it_is(baked, scene, tmp_path, suffix):
    bpy.data.objects["Ann Head"].modifiers.new("", "SUBSURF")
    bpy.context.view_layer.objects.active = baked
    bpy.ops.object.mode_set(mode="POSE")
    scene.frame_set(40)
    key(bpy.data.objects["Ann Head"], "viseme_aa").value = 0.123  # not keyed yet
    bpy.context.view_layer.update()
    before = state()
    api.export(baked, tmp_path / f"ann{suffix}")
    bpy.context.view_layer.update()
    assert state() == before


def test_stopping_at_any_step_leaves_nothing(baked, scene, tmp_path):
    bpy.data.objects["Ann Head"].modifiers.new("", "SUBSURF")
    scene.frame_set(40)
    before = state()
    for count in range(1, 60, 6):
        steps = exporting.export(scene, baked, tmp_path / "out/ann.glb", exporting.Options())
        if all(next(steps, None) is Pause.BREATH for _ in range(count)):
            steps.close()
            assert not (tmp_path / "out").exists()
        assert state() == before
    assert (tmp_path / "out/ann.glb").exists()


def test_the_list_has_each_clips_sound_words_visemes_and_emotions(ann, tmp_path):
    said = line_of("map too sea")
    tagged = Mood(*said["words"][2][:2], "sad", 0.5)
    add_strip(tmp_path, "hello", 50, seconds=3, moods=(tagged,), **said).lipsync_emotion = "angry"
    api.bake(ann, strip="hello", settings=ALIVE)
    api.export(ann, path := tmp_path / "game/ann.glb")
    clips, words = clips_in(path), [{"start": round(a, 4), "end": round(b, 4), "text": c} for a, b, c in said["words"]]
    assert {name: clip["loop"] for name, clip in clips.items()} == {"hello": False, "idle": True, "listening": True}
    hello = clips["hello"]
    assert (hello["file"], hello["sound"], hello["speaker"], hello["words"]) == (
        "ann.glb",
        "../hello.wav",
        "Ann",
        words,
    )
    assert 3 <= hello["length"] < 3.4
    assert [each["viseme"] for each in hello["visemes"]] == [cue.viseme for cue in said["cues"]]
    assert [list(each.values()) for each in hello["emotions"]] == [
        [words[0]["start"], words[2]["start"], "angry", 1],
        [words[2]["start"], words[2]["end"], "sad", 0.5],
    ]
    api.export(ann, path, whole_scene=True)
    whole = clips_in(path)["Scene"]
    assert [each["start"] for each in whole["words"]] == pytest.approx(
        [each["start"] + 49 / 24 for each in words], abs=1e-3
    )
    assert (whole["sound"], whole["lines"][0]["sound"], whole["lines"][0]["offset"]) == (None, "../hello.wav", 0)


def test_names_stay_text_and_never_collide(ann, tmp_path):
    names = ["../a/b:c", "IDLE", '声 "1"', "x?", "X*"]
    for place, name in enumerate(names):
        strip = add_strip(tmp_path, f"line {place}", 1 + 100 * place)
        strip.name, strip.lipsync_speaker = name, ann
    api.bake_dialogue(ALIVE)
    api.export(ann, path := tmp_path / "out/a.b.vrma")
    clips = clips_in(path)
    assert list(clips) == [*names, "idle_2", "listening"]
    files = {clip["file"] for clip in clips.values()}
    assert {each.name for each in (tmp_path / "out").iterdir()} == {*files, "a.b.json"}
    assert len({name.lower() for name in files}) == len(clips)


@pytest.mark.parametrize(
    ("output", "other"),
    [("ann.glb",) * 2, ("ann.fbx", "ann.json"), ("ann.gltf", "ann.bin"), ("ann.vmd", "ann_bye.vmd")],
)
def test_someones_work_is_replaced_only_when_forced(baked, tmp_path, output, other):
    (folder := tmp_path / "out").mkdir()
    (folder / other).write_text("the artist's")
    with pytest.raises(LipSyncError, match=f"{other} may be someone's work"):
        api.export(baked, folder / output)
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [(other, "the artist's")]
    api.export(baked, folder / output, force=True)
    api.bake_dialogue(api.Settings(face=api.Face(seed=1)))
    api.export(baked, folder / output)


def test_what_cannot_be_exported_is_one_line(ann, strips, tmp_path):
    with pytest.raises(LipSyncError, match="'Ann' has no baked lines"):
        api.export(ann, tmp_path / "ann.glb")
    api.bake(ann, strip="hello")
    with pytest.raises(LipSyncError, match=r"does not end in one of \.glb"):
        api.export(ann, tmp_path / "ann.obj")
    assert str(api.export(ann, tmp_path / "ann.GLB")[1]) == "Left out, since they are not baked: bye"
    api.bake(drawn := sprite(image="mouth_XABCDEFGH.png"), api.Take(**line_of("map too")))
    with pytest.raises(LipSyncError, match="cannot hold a drawn mouth"):
        api.export(drawn, tmp_path / "drawn.fbx")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_command_and_a_batch_row(baked, tmp_path, suffix):
    bpy.ops.wm.save_as_mainfile(filepath=str(blend := tmp_path / "shot.blend"), copy=True)
    api.clear(baked)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ann.blend"), copy=True)
    assert (
        main(["export", "--blend", str(blend), "--object", "Ann", "--output", str(path := tmp_path / f"a{suffix}")])
        == 0
    )
    assert all((tmp_path / clip["file"]).stat().st_size for clip in clips_in(path).values())
    row = ["--blend", str(tmp_path / "ann.blend"), "--object", "Ann", "--output", str(path := tmp_path / f"b{suffix}")]
    assert main(["bake", str(tmp_path / "bye.wav"), "--start", "30", *row]) == 0
    assert [(name, clip["file"], len(clip["words"])) for name, clip in clips_in(path).items()] == [
        ("bye", path.name, 3)
    ]


def test_the_button(baked, scene, tmp_path):
    scene.lipsync.character = baked
    assert bpy.ops.lipsync.export_clips(filepath=str(path := tmp_path / "ann.fbx"), whole_scene=True) == {"FINISHED"}
    assert list(clips_in(path)) == ["Scene", "idle", "listening"]


def test_a_textgrid_has_the_words_and_reads_back(tmp_path):
    said = line_of("map too sea")
    take = api.Take(**said | {"words": (said["words"][0]._replace(text='"map"'), *said["words"][1:])})
    api.write(take, tmp_path / "line.TextGrid", "textgrid")
    read = api.read(tmp_path / "line.TextGrid")
    assert [cue.viseme for cue in read.cues] == [cue.viseme for cue in take.cues]
    assert [(round(word.start, 4), word.text) for word in read.words] == [
        (round(word.start, 4), word.text) for word in take.words
    ]


def test_a_line_whose_keys_no_longer_fit_its_sound_is_refused(baked, strips, tmp_path):
    slide(strips[1], 50)
    api.export(baked, tmp_path / "lines.glb")  # each in its own time
    with pytest.raises(LipSyncError, match="bye has changed or moved"):
        api.export(baked, tmp_path / "scene.glb", whole_scene=True)
    other = add_strip(tmp_path, "retake", 400, seconds=2, **line_of("too too"))
    strips[0].sound, other.mute = other.sound, True
    with pytest.raises(LipSyncError, match="hello has changed or moved"):
        api.export(baked, tmp_path / "lines.glb")
    api.bake_dialogue(ALIVE)
    api.export(baked, tmp_path / "scene.glb", whole_scene=True)
