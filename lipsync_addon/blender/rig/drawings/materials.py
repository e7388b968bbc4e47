"""The nodes of a material that can choose a drawing."""

from typing import Any

from bpy.types import Material, Object

from ....mapping.preset import NODE_NUMBER, SEQUENCE, SHEET


def slot_materials(obj: Object) -> list[Any]:
    """None for an empty slot."""
    return [slot.material for slot in obj.material_slots]


def node_trees(obj: Object) -> list[Any]:
    """One for each slot, or None."""
    return [material and material.node_tree for material in slot_materials(obj)]


def image_nodes(material: Material) -> list[Any]:
    nodes: Any = material.node_tree.nodes if material.node_tree else ()
    return [node for node in nodes if node.type == "TEX_IMAGE" and node.image and not node.mute and _is_used(node)]


def coordinates(image: Any) -> tuple[Any, list[Any]]:
    """The socket from which an image's coordinates come, if any, and the Mapping nodes that they pass in turn."""
    passed: list[Any] = []
    socket = image.inputs["Vector"]
    while socket.links and socket.links[0].is_valid:
        node = socket.links[0].from_node
        if node.type not in ("MAPPING", "REROUTE"):
            return socket.links[0].from_socket, passed
        if node.type == "MAPPING" and not node.mute:
            passed.insert(0, node)
        socket = node.inputs[0]
    return None, passed


def choosers(material: Material, kind: str) -> dict[str, Any]:
    """By name, the Mapping nodes, the image nodes or the number sockets that suit a kind of target."""
    if kind == SHEET:
        nodes = (node for image in image_nodes(material) for node in reversed(coordinates(image)[1]))
        return {
            node.name: node
            for node in nodes
            if node.vector_type in ("POINT", "TEXTURE") and not node.inputs[1].is_linked
        }
    if kind == SEQUENCE:
        return {node.name: node for node in image_nodes(material) if node.image.source in ("SEQUENCE", "MOVIE")}
    return _numbers(material) if kind == NODE_NUMBER and material.node_tree else {}


def _numbers(material: Any) -> dict[str, Any]:
    sockets = {}
    for node in filter(_is_used, material.node_tree.nodes):
        if node.type == "VALUE":
            sockets[node.name] = node.outputs[0]
        elif node.type == "GROUP":
            free = (each for each in node.inputs if each.type in ("VALUE", "INT") and not each.is_linked)
            sockets |= {f"{node.name}: {socket.name}": socket for socket in free}
    return sockets


def _is_used(node: Any) -> bool:
    return any(socket.is_linked for socket in node.outputs)
