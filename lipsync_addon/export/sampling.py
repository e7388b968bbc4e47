"""Lets Blender play shape keys, bones and objects in a private scene, and reads them. No mesh is evaluated for it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..blender.rig.additions import KEY_PREFIX
from ..blender.rig.detect.inventory import shape_keys
from ..blender.scene.private_scene import playing
from ..blender.values import get_value, read_all
from ..core.arrays import Floats
from ..core.steps import Pause, Steps
from .tracks import NUMBER, ROTATION, TRANSFORM, WEIGHT, Animated, Tracks, compact, continuous, decomposed, joined

_FRAMES_AT_ONCE = 48
_MMD_BIND = "mmd_bind"


def added_to(key: Any) -> tuple[str, float]:
    """The shape key that this one plays, and its sign. Controls and mmd_tools' Bind drive copies of the artist's."""
    if key.name.startswith(_MMD_BIND):
        return key.relative_key.name, -1.0
    return key.name.removeprefix(KEY_PREFIX), 1.0


def all_animated(objects: Iterable[Any]) -> list[Animated]:
    """A skinned mesh has no transform of its own in an engine."""
    found: list[Animated] = []
    for obj in objects:
        keys = shape_keys(obj).key_blocks[1:] if obj.type == "MESH" and shape_keys(obj) else ()
        found += (Animated(obj, WEIGHT, key.name) for key in keys if added_to(key)[0] == key.name)
        is_skinned = any(each.type == "ARMATURE" and each.object for each in obj.modifiers)
        names = [*[""] * (not is_skinned), *(obj.pose.bones.keys() if obj.pose else ())]
        found += (Animated(obj, kind, name) for name in names for kind in TRANSFORM)
    return found


class Sampler:
    def __init__(
        self, wanted: Iterable[Animated], family: Collection[Any], copies: Mapping[Any, Any] | None = None
    ) -> None:
        """An object whose parent is outside the `family` is read in the world. `copies` are read in their place."""
        self.wanted: dict[Any, list[Animated]] = defaultdict(list)
        for each in wanted:
            self.wanted[each.owner].append(each)
        self._family, self._sources = family, {owner: (copies or {}).get(owner, owner) for owner in self.wanted}

    @contextmanager
    def in_scene(self, scene: Any) -> Iterator[None]:
        follower: Any = bpy.data.objects.new("Lip Sync", mesh := bpy.data.meshes.new("Lip Sync"))
        try:
            self._follow(follower)
            with playing(scene, [follower]) as self._scene:
                yield
        finally:
            bpy.data.batch_remove([follower, mesh])

    def sample(self, frames: Sequence[float], pose: Callable[[int], None] = lambda _: None) -> Steps[Tracks]:
        """`pose` is called before each frame, with its place in the list."""
        parts = []
        for first in range(0, len(frames), _FRAMES_AT_ONCE):
            read: dict[Any, list[dict[Any, Any]]] = defaultdict(list)
            for place in (places := range(first, min(first + _FRAMES_AT_ONCE, len(frames)))):
                pose(place)
                whole, share = divmod(round(frames[place], 4), 1)
                self._scene.frame_set(int(whole), subframe=share)
                for owner in self.wanted:
                    read[owner].append(self._read(owner, self._scene.view_layers[0].depsgraph))
            tracks = (each for owner, rows in read.items() for each in self._tracks(owner, rows))
            parts.append((len(places), {each: compact(values) for each, values in tracks}))
            yield Pause.BREATH
        return joined(parts)

    def _follow(self, follower: Any) -> None:
        """Blender evaluates just what a visible object depends on."""
        driver = follower.driver_add("location", 0).driver
        driver.type = "SUM"
        for owner, wanted in self.wanted.items():
            source, kinds = self._sources[owner], {each.kind for each in wanted}
            read = [(source, each.name) for each in wanted if each.kind == NUMBER]
            read += [(shape_keys(source), "key_blocks[0].value")] if WEIGHT in kinds else []
            read += [(source, "matrix_world[0][0]")] if kinds & set(TRANSFORM) else []
            for holder, path in read:
                target = driver.variables.new().targets[0]
                target.id_type, target.id, target.data_path = holder.id_type, holder, path
            if getattr(source, "pose", None):
                skin = follower.modifiers.new("", "ARMATURE")
                skin.object, skin.use_bone_envelopes = source, True  # so it needs every bone

    def _read(self, owner: Any, depsgraph: Any) -> dict[Any, Any]:
        source, read = self._sources[owner], dict[Any, Any]()
        shown = source.evaluated_get(depsgraph)
        if isinstance(source, bpy.types.Object):
            if keys := shape_keys(source):
                read[WEIGHT] = read_all(keys.evaluated_get(depsgraph).key_blocks, "value", 1, np.float32)
            if shown.pose:
                read["bones"] = read_all(shown.pose.bones, "matrix", 16, np.float32)
            read["own"] = shown.matrix_world.copy()
            if owner.parent in self._family:
                bone = shown.parent.pose.bones.get(shown.parent_bone) if shown.parent_type == "BONE" else None
                parent = shown.parent.matrix_world @ bone.matrix if bone else shown.parent.matrix_world
                read["own"] = parent.inverted_safe() @ shown.matrix_world
        numbers = (each for each in self.wanted[owner] if each.kind == NUMBER)
        return read | {each: [get_value(shown, each.name, each.item)] for each in numbers}

    def _tracks(self, owner: Any, rows: Sequence[dict[Any, Any]]) -> Iterator[tuple[Animated, Floats]]:
        read = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
        source, wanted = self._sources[owner], self.wanted[owner]
        weights: dict[str, Floats] = defaultdict(lambda: np.zeros((len(rows), 1)))
        for place, key in enumerate(shape_keys(source).key_blocks if WEIGHT in read else ()):
            name, sign = added_to(key)
            weights[name] += sign * read[WEIGHT][:, place] * (not key.mute)
        bones = list(dict.fromkeys(each.name for each in wanted if each.kind in TRANSFORM and each.name))
        matrices = [read["own"][:, None]] if "own" in read else []
        matrices += [_in_their_parents(source.pose.bones, bones, read["bones"])] if bones else []
        parts = decomposed(np.concatenate(matrices, axis=1)) if matrices else ()
        places = {name: place for place, name in enumerate(("", *bones))}
        for each in wanted:
            if each.kind in TRANSFORM:
                values = parts[TRANSFORM.index(each.kind)][:, places[each.name]].copy()
                yield each, continuous(values) if each.kind == ROTATION else values
            else:
                yield each, weights[each.name] if each.kind == WEIGHT else read[each]


def _in_their_parents(bones: Any, names: Sequence[str], read: Floats) -> Floats:
    """[frame, bone, 4, 4]"""
    matrices = read.reshape(len(read), -1, 4, 4).swapaxes(2, 3)
    matrices = np.concatenate([matrices, np.broadcast_to(np.eye(4), (len(read), 1, 4, 4))], axis=1)
    places = {name: place for place, name in enumerate(bones.keys())}
    parents = matrices[:, [places[bones[name].parent.name] if bones[name].parent else -1 for name in names]]
    parents[abs(np.linalg.det(parents)) < 1e-18] = np.eye(4)  # scaled to nothing, to hide it
    return np.asarray(np.linalg.solve(parents, matrices[:, [places[name] for name in names]]))
