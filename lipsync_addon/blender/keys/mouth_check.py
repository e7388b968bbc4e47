"""Makes sure, before a bake writes anything, that its keys will move something that is seen.

The character is posed in a scene of its own, so that it may be hidden or in another scene, and so that its animation
is not played over values that the artist has not keyed yet. Where Blender cannot show the result, the bake goes on.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ...core.arrays import Floats
from ...core.messages import LipSyncError, Message, listed
from ...mapping.retarget import Address, Channel
from ..rig.character import parts_and_armatures
from ..scene.private_scene import private_scene
from ..values import custom_name, get_value, set_value
from .appearance import appearance, can_be_judged, differ, has_surface, reads_property

Pose = Mapping[Address, float]
Motion = tuple[Address, Channel, Floats]  # with values that the number takes

_JUDGED = ("value", "location", "scale", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


def check_mouth_moves(scene: Scene, character: Object, motion: Sequence[Motion], were_chosen: bool) -> list[Message]:
    """Raises if nothing follows the controls that are to move. It leaves everything as it was.

    Custom properties that `were_chosen` by the artist only get a note, since a script or a game may read them.
    """
    rest, furthest = _poses(motion)
    objects = parts_and_armatures(character)
    if not furthest or not any(map(has_surface, objects)) or not all(map(_shows_in_shape, furthest)):
        return []
    if any(channel.stepped for _, channel, _ in motion):
        return []
    if _moves(scene, objects, rest, [furthest], thoroughly=False):
        return []
    # Controls can cancel each other, and what follows them need not be a part of the character.
    each_alone = ({**rest, address: value} for address, value in furthest.items())
    objects = list(dict.fromkeys([*objects, *_followers({address.owner for address in rest})]))
    if _moves(scene, objects, rest, each_alone, thoroughly=True):
        return []
    controls = listed(map(_name, furthest))
    if were_chosen and all(address.path.endswith('"]') for address in furthest):
        return [Message("Nothing in the scene reads {controls}, so the mouth does not move here", controls=controls)]
    raise LipSyncError(
        "The mouth of '{name}' would not move: nothing follows {controls}. Check its weights, shape keys and "
        "modifiers, or choose other targets under Mapping",
        name=character.name,
        controls=controls,
    )


def _poses(motion: Sequence[Motion]) -> tuple[Pose, Pose]:
    """Each control at rest, and those that leave it at their furthest."""
    rest: dict[Address, float] = {}
    furthest: dict[Address, float] = {}
    for address, channel, some in motion:
        rest[address] = channel.rest
        values = np.append(some, furthest.get(address, channel.rest))
        furthest[address] = float(values[np.abs(values - channel.rest).argmax()])
    return rest, {address: value for address, value in furthest.items() if value != rest[address]}


def _shows_in_shape(address: Address) -> bool:
    """Not so for the number of a drawing, a property that a material reads, or one that another add-on acts on."""
    if address.path.endswith('"]'):
        return not isinstance(address.owner.path_resolve(address.path), int) and not reads_property(address.path)
    place = address.owner.path_resolve(address.path, False).data
    return isinstance(place, Object | bpy.types.PoseBone | bpy.types.ShapeKey) and address.path.endswith(_JUDGED)


def _name(address: Address) -> str:
    if address.path.endswith('"]'):
        return custom_name(address.path)
    return str(address.owner.path_resolve(address.path, False).data.name)


def _followers(owners: Collection[ID]) -> list[Object]:
    """The objects that use these, however indirectly."""
    users, found, newest = bpy.data.user_map(), set(owners), set(owners)
    while newest:
        newest = {user for each in newest for user in users.get(each, ())} - found
        newest = {user for user in newest if not isinstance(user, Scene | bpy.types.Collection)}
        found |= newest
    return [each for each in found if isinstance(each, Object)]


def _moves(scene: Scene, objects: Sequence[Object], rest: Pose, poses: Iterable[Pose], thoroughly: bool) -> bool:
    before = {address: get_value(*address) for address in rest}
    with _stage(scene, objects, thoroughly) as depsgraph:

        def look(pose: Pose) -> Any:
            for address, value in pose.items():
                set_value(*address, value)
            depsgraph.update()
            return appearance(depsgraph)

        try:
            at_rest = look(rest)
            if thoroughly and not can_be_judged(depsgraph, objects):
                return True
            return any(differ(at_rest, look(pose)) for pose in poses)
        finally:
            for address, value in before.items():
                set_value(*address, value)


@contextmanager
def _stage(scene: Scene, objects: Sequence[Object], as_rendered: bool) -> Iterator[Any]:
    """An evaluated scene with only these objects. With `as_rendered`, all that a render would show is switched on."""
    with ExitStack() as undo:
        stage = undo.enter_context(private_scene())
        render = stage.render
        render.use_simplify, render.simplify_subdivision, render.simplify_child_particles = not as_rendered, 0, 0
        stage.frame_set(scene.frame_current)
        for obj in objects:
            stage.collection.objects.link(obj)
            if as_rendered and obj.hide_viewport:
                obj.hide_viewport = False
                undo.callback(setattr, obj, "hide_viewport", True)
            for modifier in obj.modifiers if as_rendered else ():
                if modifier.show_render and not modifier.show_viewport:
                    modifier.show_viewport = True
                    undo.callback(setattr, modifier, "show_viewport", False)
        depsgraph: Any = stage.view_layers[0].depsgraph
        depsgraph.update()  # only this first evaluation plays the animation
        yield depsgraph
