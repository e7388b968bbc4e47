"""Cuts sealed lips apart, and gives them an inner side. BMesh carries UVs, weights and shape keys to what is new."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bmesh
import numpy as np

from ...core.arrays import Floats, Mask
from ...core.numerics import transformed
from ...sculpting.mouth import MeshMouth
from .meshes import Part

_LONGEST_EDGE, _SNAP = 0.22, 0.03  # in half widths of the mouth
_REFINING_ROUNDS = 4
_INNER_SIDE = ((0.07, 0.015), (0.14, 0.09), (0.15, 0.22))  # inwards and away from the other lip, in sizes of the mouth


def cut_lips(part: Part, is_skin: Mask, mouth: MeshMouth, undo: ExitStack) -> None:
    """`is_skin` tells the vertices of the face from those of teeth or hair in the same mesh."""
    mesh, before = part.obj.data, bmesh.new()
    before.from_mesh(mesh, use_shape_key=bool(mesh.shape_keys), shape_key_index=0)
    undo.callback(before.to_mesh, mesh)
    lips = _Lips(before.copy(), part, is_skin, mouth)
    if (
        any(each.type == "SUBSURF" for each in part.obj.modifiers) and "crease_edge" not in mesh.attributes
    ):  # which would round the lips apart
        lips.mesh.edges.layers.float.new("crease_edge")
    for _ in range(_REFINING_ROUNDS):
        lips.refine()
    lips.add_inner_side(lips.cut())
    lips.mesh.to_mesh(mesh)
    mesh.update()


class _Lips:
    def __init__(self, mesh: Any, part: Part, is_skin: Mask, mouth: MeshMouth) -> None:
        self.mesh, self.mouth, self.width = mesh, mouth, mouth.half_width
        self.to_face = mouth.axes @ part.matrix[:3]  # (3, 4)
        self.near = np.flatnonzero(is_skin).tolist()  # by index, since an operator makes all references invalid
        self.near = sorted({vertex.index for edge in self._edges_near(1.5) for vertex in edge.verts})

    def _places(self, vertices: Any) -> Floats:
        return transformed(np.array([each.co for each in vertices]).reshape(-1, 3), self.to_face) + self.to_face[:, 3]

    def _offsets(self, vertices: Any) -> Floats:
        """From the line of the lips, in half widths. Across is from their middle."""
        places = self._places(vertices)
        line = self.mouth.line_at(places[:, 0])
        line[:, 0] = self.mouth.middle[0]
        return np.asarray((places - line) / self.width)

    def _edges_near(self, reach: float) -> list[Any]:
        """Those that come within this many half widths of the lips."""
        self.mesh.verts.ensure_lookup_table()
        edges = list(dict.fromkeys(edge for index in self.near for edge in self.mesh.verts[index].link_edges))
        ends = self._offsets(vertex for edge in edges for vertex in edge.verts).reshape(-1, 2, 3)
        box = np.array([1 + reach, 1 + reach, reach])
        is_near = ((ends.min(axis=1) < box) & (ends.max(axis=1) > -box)).all(axis=1)
        return [edges[index] for index in np.flatnonzero(is_near)]

    def refine(self) -> None:
        """Halves the edges that are too long to bend with the lips."""
        edges = self._edges_near(0.45)
        ends = self._offsets(vertex for edge in edges for vertex in edge.verts).reshape(-1, 2, 3)
        away = np.maximum(abs(ends.mean(axis=1)) - (1, 0, 0), 0).max(axis=1)
        is_long = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) > _LONGEST_EDGE * (1.4 + 2 * away)
        long = [edges[index] for index in np.flatnonzero(is_long)]
        count = len(self.mesh.verts)
        bmesh.ops.subdivide_edges(self.mesh, edges=long, cuts=1, use_grid_fill=True, use_single_edge=True)
        self.near += range(count, len(self.mesh.verts))

    def cut(self) -> list[Any]:
        """Returns a corner for each side of each edge that now lies along the line: the one that the edge leaves."""
        edges = self._edges_near(0.05)
        ends = self._offsets(vertex for edge in edges for vertex in edge.verts).reshape(-1, 2, 3)
        heights, on_line = ends[..., 2], dict[Any, None]()
        is_crossed = (heights[:, 0] > 0) != (heights[:, 1] > 0)
        shares = heights[:, 0] / np.where(is_crossed, heights[:, 0] - heights[:, 1], 1)
        is_crossed &= abs(ends[:, 0, 0] + shares * (ends[:, 1, 0] - ends[:, 0, 0])) < 1.04
        crossed = [(edges[index], shares[index], heights[index]) for index in np.flatnonzero(is_crossed)]
        for edge, share, both in crossed:  # a vertex that is nearly on the line is used, which spares slivers
            if abs(share - 0.5) > 0.3 and abs(both[end := int(share > 0.5)]) < _SNAP:
                on_line[edge.verts[end]] = None
        for edge, share, _ in crossed:
            if on_line.keys().isdisjoint(edge.verts):
                on_line[bmesh.utils.edge_split(edge, edge.verts[0], share)[1]] = None
        for face in dict.fromkeys(face for vertex in on_line for face in vertex.link_faces):
            self._split(face, on_line.__contains__)
        along = dict.fromkeys(
            edge for vertex in on_line for edge in vertex.link_edges if edge.other_vert(vertex) in on_line
        )
        cut = [
            edge for edge in along if len({self._is_upper(face) for face in edge.link_faces}) == len(edge.link_faces)
        ]
        corners = [corner for edge in cut for corner in edge.link_loops]
        bmesh.ops.split_edges(self.mesh, edges=cut)
        return corners

    def _split(self, face: Any, is_on_line: Callable[[Any], bool]) -> None:
        """Between each two vertices on the line that have the face's outline above them one way and below the other."""
        vertices = list(face.verts)
        own = [index for index, vertex in enumerate(vertices) if is_on_line(vertex)]
        heights = np.delete(self._offsets(vertices)[:, 2], own)
        if len(own) > 1 and len(heights) and heights.min() < 0 < heights.max():
            pairs = (
                (vertices[first], vertices[second])
                for first in own
                for second in own
                if 1 < second - first < len(vertices) - 1
            )
            if pair := min(pairs, key=lambda pair: (pair[0].co - pair[1].co).length, default=None):
                bmesh.utils.face_split(face, *pair)

    def _is_upper(self, face: Any) -> bool:
        return bool(self._offsets(face.verts)[:, 2].mean() > 0)

    def add_inner_side(self, corners: list[Any]) -> None:
        """So that the lips are as thick as lips are, and are not taken for a seam."""
        mouth, to_mesh, made = self.mouth, np.linalg.inv(self.to_face[:, :3]), dict[Any, list[Any]]()
        sides: dict[Any, set[int]] = {}
        for corner in corners:
            for vertex in corner.edge.verts:
                sides.setdefault(vertex, set()).add(1 if self._is_upper(corner.face) else -1)
        for (vertex, own), place in zip(sides.items(), self._places(sides), strict=True):
            angle, made[vertex] = mouth.polar(place[None])[0, 0] / 2, [vertex]
            away = sum(own) * np.sqrt(max(1 - ((place[0] - mouth.middle[0]) / self.width / 1.04) ** 4, 0))
            for inwards, apart in _INNER_SIDE:
                step = (
                    to_mesh @ np.array([-inwards * np.sin(angle), inwards * np.cos(angle), apart * away]) * mouth.size
                )
                new = self.mesh.verts.new(np.add(vertex.co, step), vertex)
                for layer in self.mesh.verts.layers.shape.values():
                    new[layer] = np.add(vertex[layer], step)
                made[vertex].append(new)
        for corner in corners:
            after = corner.link_loop_next
            first, second = made[corner.vert], made[after.vert]
            for ring in range(len(_INNER_SIDE)):
                face = self.mesh.faces.new((second[ring], first[ring], first[ring + 1], second[ring + 1]), corner.face)
                for own, like in zip(face.loops, (after, corner, corner, after), strict=True):
                    own.copy_from(like)
            corner.edge.smooth = False  # or the crease would be shaded otherwise than before
            if (crease := self.mesh.edges.layers.float.get("crease_edge")) is not None:
                corner.edge[crease] = 1.0
