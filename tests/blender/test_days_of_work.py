"""Random days of work on a shot of two characters with Face, by hand and with Blender's own tools.

No pose that the artist set goes missing, a bake changes nothing that a tool left, and Clear gives back what was there.
"""

import math
import os
import random
from dataclasses import replace

import bpy
import numpy as np
import pytest
from bone_scenes import skeleton
from editors import (
    bake_action,
    bake_channels,
    curves,
    editor,
    full_copy,
    run,
    select,
    select_keys,
    slide_keys,
    whole,
)
from face_scenes import BONES, KEYS
from rig_scenes import OCULUS, add, map_to, mesh, new_file
from shots import add_strip, cut, reopen, set_strip, slide, store_cue_edit

from lipsync_addon import api
from lipsync_addon.api import Cue, Face, Motion, Settings
from lipsync_addon.blender.bake import plans_of
from lipsync_addon.blender.compat import strip_frames
from lipsync_addon.blender.keys.actions import current_layer
from lipsync_addon.blender.scene.reading import Order
from lipsync_addon.blender.scene.strips import strip_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.blender.values import get_value
from lipsync_addon.core.edits.cues import changed, deleted
from lipsync_addon.mapping import preset
from lipsync_addon.mapping.preset import BonePose, Target

SHAPES = ("PP", "aa", "oh", "E")
SECONDS, STEPS = 3, 12
DRAWING, HEAD, BODY = 6, 7, 8  # places among a character's controls


def actor(name, x):
    rig = skeleton({"jaw": ("", (0, 0, 1.5), (0, -0.1, 1.5)), "Body": ("", (0, 0, 1), (0, 0, 1.4)), **BONES})
    rig.name, rig.location.x, rig["open"], rig["drawing"], rig["role"] = name, x, 0.0, 0, name
    mesh(f"{name} Face", [*OCULUS[:3], *OCULUS[10:], *KEYS[:2]], rig)
    visemes = {
        shape: [Target(f"viseme_{shape}"), Target("drawing", preset.INDEX, value=n)] for n, shape in enumerate(SHAPES)
    }
    visemes["aa"] += [Target("open", preset.PROPERTY), Target("aa", preset.POSE, bones=(BonePose("jaw", (0, 0, 1)),))]
    map_to(rig, **visemes)
    return rig


def controls(rig):
    keys, bones = rig.children[0].data.shape_keys, rig.pose.bones
    shapes = [(keys, keys.key_blocks[place].path_from_id("value"), 0) for place in (2, 4, 5, 7)]
    turns = [(bones[name].path_from_id("rotation_quaternion"), 2) for name in ("Head", "Body")]
    others = (bones[0].path_from_id("location"), 2), ('["open"]', 0), ('["drawing"]', 0), *turns
    return [*shapes, *((rig, *name) for name in others)]


class Day:
    """The scene, and beside it what the artist has set: each pose by its speaker, control, sound and moment."""

    def __init__(self, chance, folder, is_blocked=True):
        self.chance, self.folder, self.motion = chance, folder, Motion()
        self.poses, self.touched, self.shift, self.count, self.is_in_nla = {}, set(), 0, 0, False
        self.keyed = set()
        for x, name in enumerate(("Ann", "Bob")):
            rig = actor(name, x)
            for control in (*chance.sample(range(HEAD), 3), HEAD, BODY) if is_blocked else ():
                owner, path, index = controls(rig)[control]
                self.keyed.add((name, control))
                for frame in chance.sample(range(1, 400), 4):
                    owner.keyframe_insert(path, index=index if "bones" in path and control < HEAD else -1, frame=frame)
                    self.curve(name, control).keyframe_points.insert(
                        frame, 2 if control == DRAWING else chance.random() * 0.3
                    )
        self.original = self.shown(range(-30, 420, 3))
        for number, name in enumerate("abc"):
            cues = [Cue(n / 6, (n + 1) / 6, SHAPES[(n + number) % 4]) for n in range(1, 17) if n != 8]
            strip = add_strip(folder, name, 1 + 75 * number, 1 + number, cues, seconds=SECONDS)
            strip.lipsync_speaker = self.rig("Bob" if name == "c" else "Ann")
        self.bake()

    @property
    def settings(self):
        return Settings(self.motion, face=Face())

    @property
    def fps(self):
        return bpy.context.scene.render.fps

    @property
    def strips(self):
        return sorted(
            bpy.context.scene.sequence_editor.strips, key=lambda strip: (strip_frames(strip).left, strip.name)
        )

    def rig(self, role=None):
        role = role or self.chance.choice(["Ann", "Bob"])
        return next(obj for obj in bpy.context.scene.objects if obj.get("role") == role)

    def curve(self, role, control):
        owner, *name = controls(self.rig(role))[control]
        return current_layer(owner).curves[tuple(name)]

    def shown(self, frames, addresses=None):
        """[frame, control]. A rotation counts by its share of the quaternion, which Bake Action makes a unit one."""
        rows, addresses = [], addresses or [*controls(self.rig("Ann")), *controls(self.rig("Bob"))]
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            rows.append(
                [
                    owner.path_resolve(path).normalized()[index]
                    if "quaternion" in path
                    else get_value(owner, path, index)
                    for owner, path, index in addresses
                ]
            )
        return np.array(rows).reshape(len(rows), len(addresses))

    def heard(self):
        return [line for line in strip_lines(bpy.context.scene) if not line.muted]

    def is_alone(self, frame):
        return sum(line.start - 0.2 < frame / self.fps < line.end + 0.2 for line in self.heard()) == 1

    def frame_of(self, sound, time):
        """Where that moment is heard, unless it is at a cut or another line plays there too."""
        margin = 1.1 / self.fps
        lines = [line for line in self.heard() if line.source.path.name == sound]
        frames = [
            (line.origin + time) * self.fps for line in lines if line.heard[0] + margin < time < line.heard[1] - margin
        ]
        over = (
            line for line in self.heard() if frames and line.start - margin < frames[0] / self.fps < line.end + margin
        )
        return frames[0] if len(list(over)) == 1 else None

    def bake(self, redo=False):
        api.bake_dialogue(self.settings, redo=redo)
        for (role, control, sound, time), value in self.poses.items():
            # On an NLA track a pose is added to whatever the tracks below do there.
            if (frame := self.frame_of(sound, time)) is not None and not (
                self.is_in_nla and (role, control) in self.keyed
            ):
                frames = [math.floor(frame + half) for half in (0.49, 0.51)]
                shown = self.shown(frames, [controls(self.rig(role))[control]])
                assert abs(shown - value).min() < (0.02 if self.is_in_nla else 1e-5), (role, control, sound, time)

    def check_that_nothing_else_counts_as_polish(self):
        for role in ("Ann", "Bob"):
            (plan,) = plans_of([Order(bpy.context.scene, self.rig(role), self.settings)])
            polished = {polish.address for record in plan.records for polish in record.polish}
            assert polished <= {controls(self.rig(role))[control] for who, control in self.touched if who == role}
        assert api.bake_dialogue(self.settings).lines == 0

    def use(self, tool):
        """A tool changes the keys, or where they are kept. Baking again then changes nothing."""
        self.bake()
        tool(self, self.rig())
        # Bake Action starts on frame 0 at the earliest.
        frames = range(max(int(self.heard()[0].start * self.fps), 0), int(self.heard()[-1].end * self.fps), 3)
        frames = [frame for frame in frames if not self.is_in_nla or self.is_alone(frame)]
        before = self.shown(frames)
        self.bake(redo=True)
        assert abs(self.shown(frames) - before).max(initial=0) < 0.03

    def polish(self):
        self.bake()
        line, control = self.chance.choice(self.heard()), self.chance.randrange(HEAD)
        role, sound = "Bob" if line.source.path.stem == "c" else "Ann", line.source.path.name
        cues = [cue for cue in Takes().cues(line) if line.heard[0] + 0.2 < cue.start and cue.end < line.heard[1] - 0.2]
        if not cues or self.is_in_nla:
            return
        frame, curve = (
            round((line.origin + self.chance.choice(cues).start + 0.08) * self.fps),
            self.curve(role, control),
        )
        way, value = self.chance.choice(["add", "change", "move", "delete"]), self.chance.random()
        value = 7 if control == DRAWING else value
        key = min(curve.keyframe_points, key=lambda key: abs(key.co.x - frame))
        frame = frame if way in ("add", "move") else round(key.co.x)
        time = frame / self.fps - line.origin
        others = [moment for (*other, moment) in self.poses if other == [role, control, sound]]
        is_near = abs(key.co.x - frame) < 3 and key.co.x == round(key.co.x) and key.type == "GENERATED"
        is_spoken = self.is_alone(frame) and any(cue.start <= time <= cue.end for cue in cues)
        if any(abs(moment - time) < 0.3 for moment in others) or not is_spoken or not (way == "add" or is_near):
            return
        if way == "delete":
            curve.keyframe_points.remove(key)
        elif way == "add":
            curve.keyframe_points.insert(frame, value)
        else:
            key.co_ui = frame, value
        curve.update()
        self.touched.add((role, control))
        if way != "delete":
            self.poses[role, control, sound, time] = value

    def slide(self):
        slide(self.chance.choice(self.strips), self.chance.choice([-3, 1, 8, 40, 200]))

    def cut(self):
        frames = strip_frames(strip := self.chance.choice(self.strips))
        if frames.right - frames.left > self.fps:
            cut(strip, self.chance.randint(frames.left + 4, frames.right - 4))

    def trim_and_back(self):
        frames = strip_frames(strip := self.chance.choice(self.strips))
        set_strip(strip, right_handle=self.chance.randint(frames.left + 1, frames.right))
        self.bake()
        set_strip(strip, right_handle=frames.right)

    def mute_and_back(self):
        name = self.chance.choice(self.strips).name
        bpy.context.scene.sequence_editor.strips[name].mute = True
        self.bake()
        self.chance.choice([self.reopen, self.rename_target, self.change_settings, self.copy_the_scene])()
        bpy.context.scene.sequence_editor.strips[name].mute = False

    def rename_strip(self):
        self.count += 1
        self.chance.choice(self.strips).name = f"line {self.count}"

    def rename_target(self):
        self.count, rig = self.count + 1, self.rig()
        targets = [rig.children[0].data.shape_keys.key_blocks[4], rig.pose.bones[0], rig, rig.children[0]]
        self.chance.choice(targets).name = f"thing {self.count}"

    def edit_cue(self):
        line = self.chance.choice(self.heard())
        index = self.chance.randrange(len(cues := Takes().cues(line)))
        edited = self.chance.choice([deleted(cues, index), changed(cues, index, self.chance.choice(SHAPES))])
        store_cue_edit(line, cues, edited)

    def change_settings(self):
        self.motion = self.chance.choice([*api.STYLES.values(), Motion("lookahead"), Motion(advance=80)])

    def change_frame_rate(self):
        bpy.context.scene.render.fps = self.chance.choice([24, 25, 30, 48])

    def ripple(self):
        if not self.is_in_nla:
            self.bake()
            self.shift += 100
            for role in ("Ann", "Bob"):
                select_keys(self.rig(role))
                slide_keys(100)
            for strip in reversed(self.strips):
                slide(strip, 100)

    def reopen(self):
        bpy.ops.outliner.orphans_purge(do_recursive=True)
        reopen(self.folder)

    def copy_the_scene(self):
        """Work goes on in the copy."""
        original = bpy.context.scene
        full_copy()
        if self.chance.random() < 0.5:
            bpy.data.scenes.remove(original)

    def append_the_scene(self):
        name = reopen(self.folder).name
        self.count += 1
        library = (self.folder / "shot.blend").rename(self.folder / f"library {self.count}.blend")
        new_file()
        with bpy.data.libraries.load(str(library)) as (_, appended):
            appended.scenes = [name]
        bpy.context.window_manager.windows[0].scene = appended.scenes[0]


def merge_animation(_day, rig):
    other = add("Prop")
    other.keyframe_insert("location", frame=1)
    select(other, *whole(rig))
    run("anim.merge_animation")


def separate_slots(day, rig):
    if current_layer(rig):
        merge_animation(day, rig)
        run("anim.separate_slots")


def duplicate_slot(day, rig):
    if current_layer(owner := day.chance.choice(controls(rig))[0]):
        with bpy.context.temp_override(animated_id=owner):
            bpy.ops.anim.slot_new_for_id()


def copy_the_action(_day, rig):
    if current_layer(rig):
        select(rig)
        with editor("DOPESHEET"):
            bpy.context.space_data.mode = "ACTION"
            bpy.ops.action.new()


def duplicate_the_character(_day, rig):
    select(*whole(rig))
    run("object.duplicate")
    (double,) = (obj for obj in bpy.context.selected_objects if obj.pose)
    del double["role"]
    api.clear(double)


def frames_of(rig):
    ends = [frame for curve in curves(rig) for frame in curve.range()]
    return math.floor(min(ends)), math.ceil(max(ends))


def bake_the_channels(day, rig):
    if not day.is_in_nla:
        first, last = frames_of(rig)
        bake_channels(rig, first, day.chance.choice([last, (first + last) // 2]))
        # Blender itself bends a curve where the range ends, and no bake ever touches the body's.
        for role in ("Ann", "Bob"):
            day.curve(role, BODY).update()
        bodies = [BODY, 2 * BODY + 1]
        day.original[:, bodies] = day.shown(range(day.shift - 30, day.shift + 420, 3))[:, bodies]


def bake_the_pose(day, rig):
    if not day.is_in_nla:
        bake_action(rig, *frames_of(rig), clean_curves=False)


def push_down(day, rig):
    if current_layer(rig):
        day.is_in_nla = True
        select(rig)
        with editor("DOPESHEET"):
            bpy.context.space_data.mode = "ACTION"
            bpy.ops.action.push_down()


def split_strips(day, rig):
    if rig.animation_data and rig.animation_data.nla_tracks:
        select(rig)
        run("nla.select_all", action="SELECT")
        bpy.context.scene.frame_set(day.shift + day.chance.randrange(200))
        run("nla.split")


SWEEPS = [
    ("graph.smooth", {}),
    ("graph.gaussian_smooth", {}),
    ("graph.scale_average", {"factor": 0.7}),
    ("graph.blend_to_default", {"factor": 0.3}),
    ("graph.handle_type", {"type": "AUTO"}),
    ("graph.bake_keys", {}),
    ("action.interpolation_type", {"type": "CONSTANT"}),
    ("action.interpolation_type", {"type": "ELASTIC"}),
    ("action.keyframe_type", {"type": "BREAKDOWN"}),
    ("action.delete", {"confirm": False}),
]


def sweep(day, rig):
    """An operator on a control's baked keys in the midst of one line, away from any pose."""
    role, control, (name, options) = rig["role"], day.chance.randrange(DRAWING), day.chance.choice(SWEEPS)
    lines = [line for line in day.heard() if line.casting.speaker == rig.session_uid]
    if day.is_in_nla or not lines or any(pose[:2] == (role, control) for pose in day.poses):
        return
    line, curve = day.chance.choice(lines), day.curve(role, control)
    first, last = (line.start + 0.4) * day.fps, (line.end - 0.5) * day.fps
    select_keys(rig, lambda each, key: each == curve and key.type == "GENERATED" and first < key.co.x < last)
    if curve.select:
        print(name, role, control)
        run(name, **options)
        day.touched.add((role, control))


EDITS = ["slide", "cut", "trim_and_back", "mute_and_back", "rename_strip", "rename_target", "edit_cue", "ripple"]
EDITS += ["change_settings", "change_frame_rate", "reopen", "copy_the_scene", "append_the_scene", *["polish"] * 4]
TOOLS = [merge_animation, separate_slots, duplicate_slot, copy_the_action, duplicate_the_character, bake_the_channels]
TOOLS += [bake_the_pose, push_down, split_strips, sweep, sweep]


SEEDS = range(int(os.environ.get("DAYS_OF_WORK", "6")))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_pose_goes_missing_and_clear_gives_the_animation_back(scene, tmp_path, seed):
    day = Day(random.Random(seed), tmp_path)
    while len(day.poses) < 2:
        day.polish()
    for step in day.chance.choices([*EDITS, *TOOLS], k=STEPS):
        print(getattr(step, "__name__", step))
        day.use(step) if callable(step) else getattr(day, step)()
    day.bake()
    day.check_that_nothing_else_counts_as_polish()
    for role in ("Ann", "Bob"):
        api.clear(day.rig(role))
        assert not any(key.type == "GENERATED" for curve in curves(day.rig(role)) for key in curve.keyframe_points)
    assert abs(day.shown(range(day.shift - 30, day.shift + 420, 3)) - day.original).max() < 2e-3


@pytest.mark.parametrize("seed", SEEDS)
def test_an_nla_track_plays_as_the_current_action_does(scene, tmp_path, seed):
    day = Day(random.Random(seed), tmp_path, is_blocked=False)
    while len(day.poses) < 4:
        day.polish()
    for step in day.chance.choices(["slide", "cut", "cut", "edit_cue", "change_settings", "change_frame_rate"], k=4):
        getattr(day, step)()
    day.bake()
    frames = range(-20, int(day.heard()[-1].end * day.fps) + 40)
    expected = day.shown(frames)
    for nla in (True, True, False):
        api.bake_dialogue(replace(day.settings, nla=nla), redo=True)
        assert abs(day.shown(frames) - expected).max() < 0.03
