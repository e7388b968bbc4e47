"""Bakes a gaze in the real window, which plays the scene's keys again for more reasons than a script sees."""

import sys
from pathlib import Path

import bpy
import window

sys.path.append(str(Path(__file__).parents[1]))
from face_scenes import actor
from rig_scenes import add
from spoken import monologue

from lipsync_addon import api


def turns():
    yield from window.settle()
    with window.inside("VIEW_3D"):
        ann, ball = actor(), add("Ball", location=(0, -6, 2))
    ball.keyframe_insert("location", frame=1)
    target = ball.driver_add("rotation_euler", 0).driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, "frame_current"
    yield from window.settle()
    ball.location.x = 3
    api.bake(ann, api.Take(**monologue(4)), settings=api.Settings(face=api.Face(look_at="Ball")))
    yield from window.settle()
    print(f"the ball is at {ball.location.x}")


window.perform(turns())
