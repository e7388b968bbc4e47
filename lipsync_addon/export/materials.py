"""Plain materials in place of those that Blender's exporters cannot read, such as MMD's, MToon and other toons."""

from collections.abc import Collection
from typing import Any

import bpy

from .copies import Copies

_READ = ("BSDF_PRINCIPLED", "EMISSION", "BACKGROUND")
_MAIN_IMAGES = ("mmd_base_tex", "Mtoon1BaseColorTexture.Image")  # the nodes' names


def make_plain(objects: Collection[Any], copies: Copies) -> dict[str, Any]:
    """Gives them to the copies. Returns the artist's materials by the names of those."""
    replaced = {}
    for obj in (obj for obj in objects if obj.type == "MESH"):
        for place, material in enumerate(copies[obj].data.materials):
            if material and material.node_tree and not any(node.type in _READ for node in _linked(material)):
                if material not in copies:
                    copies[material] = _plain(material, f"{copies[obj].name}-{place}")
                copies[obj].data.materials[place], replaced[copies[material].name] = copies[material], material
    return replaced


def _linked(material: Any) -> list[Any]:
    return [link.from_node for link in material.node_tree.links]


def _plain(material: Any, name: str) -> Any:
    """With its colour in the viewport, or else its main image."""
    plain: Any = bpy.data.materials.new(name)
    if not plain.node_tree:  # before Blender 5
        plain.use_nodes = True
    plain.use_backface_culling, tree = material.use_backface_culling, plain.node_tree
    inputs = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = material.diffuse_color
    inputs["Alpha"].default_value, inputs["Roughness"].default_value = material.diffuse_color[3], 1
    images = [node for node in _linked(material) if node.type == "TEX_IMAGE" and node.image]
    if any(name in material.node_tree.nodes for name in (*_MAIN_IMAGES, "mmd_shader")):
        images = [node for node in images if node.name in _MAIN_IMAGES]
    if image := next((node.image for node in images if not node.image.colorspace_settings.is_data), None):
        texture, cut_out = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeMath")
        texture.image, cut_out.operation = image, "ROUND"  # glTF's mask, which needs no sorting of hair and lashes
        tree.links.new(texture.outputs["Color"], inputs["Base Color"])
        if material.diffuse_color[3]:
            tree.links.new(texture.outputs["Alpha"], cut_out.inputs[0])
            tree.links.new(cut_out.outputs[0], inputs["Alpha"])
    return plain
