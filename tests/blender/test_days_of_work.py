"""Random days of work on one shot. No pose that the artist set goes missing, and Clear gives back what was there."""

import math
import os
import random

import bpy
import numpy as np
import pytest
from rig_scenes import OCULUS, armature, map_to, mesh
from shots import add_strip, all_keys, curves_of, cut, move_keys, reopen, set_strip, slide, store_cue_edit

from lipsync_addon import api
from lipsync_addon.api import Cue, Motion, Settings
from lipsync_addon.blender.bake import plans_of
from lipsync_addon.blender.compat import strip_frames
from lipsync_addon.blender.scene.reading import Order
from lipsync_addon.blender.scene.strips import strip_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.core.edits.cues import changed, deleted
from lipsync_addon.mapping import preset
from lipsync_addon.mapping.preset import BonePose, Target

SHAPES = ("PP", "aa", "oh", "E")
SECONDS = 3


class Shot:
    """The scene, and beside it what the artist has set: each pose by its control, sound and moment."""

    def __init__(self, chance, folder):
        self.chance, self.folder, self.motion = chance, folder, Motion()
        self.poses, self.touched, self.shift, self.count = {}, set(), 0, 0
        rig = armature("Rig", ["jaw"])
        rig["open"], rig["drawing"] = 0.0, 0
        mesh("Face", OCULUS[:3] + OCULUS[10:], rig)
        visemes = {
            shape: [Target(f"viseme_{shape}"), Target("drawing", preset.INDEX, value=n)]
            for n, shape in enumerate(SHAPES)
        }
        visemes["aa"] += [
            Target("open", preset.PROPERTY),
            Target("aa", preset.POSE, bones=(BonePose("jaw", (0, 0, 1)),)),
        ]
        map_to(rig, **visemes)
        for control in chance.sample(range(len(self.controls)), 3):
            owner, path, index = self.controls[control]
            for frame in chance.sample(range(-20, 400), 4):
                owner.keyframe_insert(path, index=index or -1, frame=frame)
                self.curve(control).keyframe_points.insert(frame, chance.random() * 0.3 if control < 6 else 2)
        self.original = list(all_keys().values())
        for number, name in enumerate("abc"):
            cues = [Cue(n / 6, (n + 1) / 6, SHAPES[(n + number) % 4]) for n in range(1, 17) if n != 8]
            add_strip(folder, name, 1 + 75 * number, 1 + number, cues, seconds=SECONDS).lipsync_speaker = rig
        self.bake()

    @property
    def rig(self):
        return next(obj for obj in bpy.data.objects if obj.pose)

    @property
    def controls(self):
        keys = bpy.data.shape_keys[0]
        shapes = [(keys, keys.key_blocks[place].path_from_id("value"), 0) for place in (2, 4, 5, 7)]
        others = ((self.rig.pose.bones[0].path_from_id("location"), 2), ('["open"]', 0), ('["drawing"]', 0))
        return [*shapes, *((self.rig, *name) for name in others)]

    @property
    def fps(self):
        return bpy.context.scene.render.fps

    def curve(self, control):
        owner, *name = self.controls[control]
        return curves_of(owner)[tuple(name)]

    def strip(self):
        return self.chance.choice(sorted(bpy.context.scene.sequence_editor.strips, key=lambda strip: strip.name))

    def heard(self):
        return [line for line in strip_lines(bpy.context.scene) if not line.muted]

    def frame_of(self, sound, time):
        """Where that moment is heard, unless it is at a cut."""
        margin = 1.1 / self.fps
        lines = [line for line in self.heard() if line.source.path.name == sound]
        return next(
            (
                (line.origin + time) * self.fps
                for line in lines
                if line.heard[0] + margin < time < line.heard[1] - margin
            ),
            None,
        )

    def bake(self):
        api.bake_dialogue(Settings(self.motion))
        for (control, sound, time), value in self.poses.items():
            if (frame := self.frame_of(sound, time)) is not None:
                shown = [self.curve(control).evaluate(math.floor(frame + half)) for half in (0.49, 0.51)]
                assert pytest.approx(value) in shown, (control, sound, time)

    def check_that_nothing_else_counts_as_polish(self):
        (plan,) = plans_of([Order(bpy.context.scene, self.rig, Settings(self.motion))])
        polished = {polish.address for record in plan.records for polish in record.polish}
        assert polished <= {self.controls[control] for control in self.touched}
        assert api.bake_dialogue(Settings(self.motion)).lines == 0

    def check_that_baking_again_changes_nothing(self):
        def values():
            curves = [self.curve(control) for control in range(len(self.controls))]
            return np.array([[curve.evaluate(frame) for frame in range(-30, 1500)] for curve in curves])

        before = values()
        api.bake(self.rig, strip=self.heard()[0].name, settings=Settings(self.motion))
        assert abs(values() - before).max() < 0.01

    def polish(self):
        self.bake()
        line, control = self.chance.choice(self.heard()), self.chance.randrange(len(self.controls))
        cues = [cue for cue in Takes().cues(line) if line.heard[0] + 0.2 < cue.start and cue.end < line.heard[1] - 0.2]
        if not cues:
            return
        frame, curve = round((line.origin + self.chance.choice(cues).start + 0.08) * self.fps), self.curve(control)
        way, value = self.chance.choice(["add", "change", "move", "delete"]), self.chance.random() if control < 6 else 7
        key = min(curve.keyframe_points, key=lambda key: abs(key.co.x - frame))
        frame = frame if way in ("add", "move") else round(key.co.x)
        time = frame / self.fps - line.origin
        others = [moment for (other, sound, moment) in self.poses if (other, sound) == (control, line.source.path.name)]
        is_near = abs(key.co.x - frame) < 3 and key.co.x == round(key.co.x) and key.type == "GENERATED"
        is_alone = sum(other.start - 0.2 < frame / self.fps < other.end + 0.2 for other in self.heard()) == 1
        is_spoken = is_alone and any(cue.start <= time <= cue.end for cue in cues)
        if any(abs(moment - time) < 0.3 for moment in others) or not is_spoken or not (way == "add" or is_near):
            return
        if way == "delete":
            curve.keyframe_points.remove(key)
        elif way == "add":
            curve.keyframe_points.insert(frame, value)
        else:
            key.co_ui = frame, value
        curve.update()
        self.touched.add(control)
        if way != "delete":
            self.poses[control, line.source.path.name, time] = value

    def slide(self):
        strip = self.strip()
        frames = strip_frames(strip)
        others = [strip_frames(other) for other in bpy.context.scene.sequence_editor.strips if other != strip]
        shift = self.chance.choice([-3, 1, 8, 40, 200])
        if all(frames.right + shift <= other.left or frames.left + shift >= other.right for other in others):
            slide(strip, shift)

    def cut(self):
        frames = strip_frames(strip := self.strip())
        if frames.right - frames.left > self.fps:
            cut(strip, self.chance.randint(frames.left + 4, frames.right - 4))

    def trim_and_back(self):
        frames = strip_frames(strip := self.strip())
        set_strip(strip, right_handle=self.chance.randint(frames.left + 1, frames.right))
        self.bake()
        set_strip(strip, right_handle=frames.right)

    def mute_and_back(self):
        name = self.strip().name
        bpy.context.scene.sequence_editor.strips[name].mute = True
        self.bake()
        self.chance.choice([self.reopen, self.rename_target, self.change_settings])()
        bpy.context.scene.sequence_editor.strips[name].mute = False

    def rename_strip(self):
        self.count += 1
        self.strip().name = f"line {self.count}"

    def rename_target(self):
        self.count += 1
        targets = [bpy.data.shape_keys[0].key_blocks[4], self.rig.pose.bones[0], self.rig, self.rig.children[0]]
        self.chance.choice(targets).name = f"thing {self.count}"

    def edit_cue(self):
        line, takes = self.chance.choice(self.heard()), Takes()
        cues = takes.cues(line)
        index = self.chance.randrange(len(cues))
        edited = self.chance.choice([deleted(cues, index), changed(cues, index, self.chance.choice(SHAPES))])
        store_cue_edit(line, cues, edited)

    def change_settings(self):
        self.motion = self.chance.choice([*api.STYLES.values(), Motion("lookahead"), Motion(advance=80)])

    def change_frame_rate(self):
        bpy.context.scene.render.fps = self.chance.choice([24, 25, 30, 48])

    def ripple(self):
        self.bake()
        self.shift += 100
        move_keys(100)
        for strip in sorted(bpy.context.scene.sequence_editor.strips, key=lambda strip: -strip_frames(strip).left):
            slide(strip, 100)

    def reopen(self):
        reopen(self.folder)


EDITS = ["slide", "cut", "trim_and_back", "mute_and_back", "rename_strip", "rename_target", "edit_cue"]
EDITS += ["change_settings", "change_frame_rate", "ripple", "reopen", "bake", *["polish"] * 6]


@pytest.mark.parametrize("seed", range(int(os.environ.get("DAYS_OF_WORK", "6"))))
def test_no_pose_goes_missing_and_clear_gives_the_animation_back(scene, tmp_path, seed):
    shot = Shot(random.Random(seed), tmp_path)
    while len(shot.poses) < 2:
        shot.polish()
    for edit in shot.chance.choices(EDITS, k=20):
        print(edit)
        getattr(shot, edit)()
    shot.bake()
    shot.check_that_nothing_else_counts_as_polish()
    shot.check_that_baking_again_changes_nothing()
    api.clear(shot.rig)
    move_keys(-shot.shift)
    assert list(all_keys().values()) == [[pytest.approx(key, abs=1e-3) for key in keys] for keys in shot.original]
