"""Objects of the heads in `heads`, and what they evaluate to."""

import bpy
import numpy as np
from heads import head
from rig_scenes import add


def model(name="Head", mesh=None, parent=None):
    mesh = mesh or head()
    data = bpy.data.meshes.new(name)
    data.from_pydata(mesh.points.tolist(), [], mesh.faces.tolist())
    obj = bpy.context.view_layer.objects.active = add(name, data, parent)
    return obj


def seen(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def names(obj):
    return obj.data.shape_keys.key_blocks.keys() if obj.data.shape_keys else []
