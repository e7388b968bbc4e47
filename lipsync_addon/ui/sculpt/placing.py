"""The marks on a head in the 3D view, and the face that they would make."""

import time
from typing import Any

import blf
import bpy
from bpy.app.translations import pgettext_iface
from bpy.types import Event
from bpy_extras import view3d_utils
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...blender.sculpt import Head
from ...blender.sculpt.preview import Preview
from ...core.messages import LipSyncError, Message
from ...sculpting.mouth import Marks, Point

_BLINK, _SMILE = ("eyeBlinkLeft", "eyeBlinkRight"), ("mouthSmileLeft", "mouthSmileRight")
_POSES = {"aa": ("aa", *_BLINK), "oh": ("oh", "browInnerUp"), "ou": ("ou",), "ih": ("ih", *_SMILE), "PP": ("PP",)}
_SHAPES = tuple(_POSES)
_LIVE_SECONDS = 0.15  # a head that takes longer is previewed when the mark is dropped
_GRAB_PIXELS = 20
_CORNER, _CHIN, _EYE = (1.0, 0.35, 0.4, 1.0), (0.3, 0.75, 1.0, 1.0), (0.4, 1.0, 0.45, 1.0)
_WHITE = (1.0, 1.0, 1.0, 1.0)


class Placing:
    def __init__(self, head: Head, area: Any) -> None:
        self.head, self._area = head, area
        self._region = next(region for region in area.regions if region.type == "WINDOW")
        self._tree = BVHTree.FromPolygons(head.posed_points.tolist(), head.triangles.tolist())
        self._preview = Preview(head)
        found = head.finding.mouth
        self._points: list[Point] = list(head.as_posed(found.marks())[:3]) if found else []
        self._is_eye_placed = False  # until then, its two marks show where it was found
        self._held: int | None = None
        self._shape, self._seconds = 0, 0.0
        self._problem: Message | None = None
        self._update()
        self._handler = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_PIXEL")

    @property
    def marks(self) -> Marks | None:
        return self._placed() if len(self._points) >= 3 and not self._problem else None

    def _placed(self) -> Marks:
        return Marks.of(self._points if self._is_eye_placed else self._points[:3])

    def end(self) -> None:
        self._preview.hide()
        if self._handler:
            bpy.types.SpaceView3D.draw_handler_remove(self._handler, "WINDOW")
            self._handler = None
        self._area.tag_redraw()

    def is_under(self, event: Event) -> bool:
        spot = self._pointer(event)
        return bool(0 <= spot.x < self._region.width and 0 <= spot.y < self._region.height)

    def grab(self, event: Event) -> None:
        """Takes the mark under the pointer, or adds the next. With all there, the nearest comes to it."""
        if not self.is_under(event) or not (hit := self._hit(event)):
            return
        away = [(spot - self._pointer(event)).length if spot else float("inf") for spot in self._spots()]
        if len(away) < 3 and min(away, default=float("inf")) > _GRAB_PIXELS / 4:
            self._held = len(away)
            self._points.append(hit)
        else:
            self._held = away.index(min(away))
            if min(away) > _GRAB_PIXELS:
                self._points[self._held] = hit
            self._is_eye_placed |= self._held > 2
        self._area.tag_redraw()

    def drag(self, event: Event) -> None:
        if self._held is not None and (hit := self._hit(event)):
            self._points[self._held] = hit
            if self._seconds < _LIVE_SECONDS:
                self._update()
            self._area.tag_redraw()

    def drop(self) -> None:
        if self._held is not None:
            self._held = None
            self._update()

    def next_shape(self) -> None:
        self._shape = (self._shape + 1) % len(_SHAPES)
        self._preview.show(_POSES[_SHAPES[self._shape]])
        self._area.tag_redraw()

    def _update(self) -> None:
        start, self._problem = time.monotonic(), None
        if len(self._points) >= 3:
            try:
                found = self._preview.place(self._placed())
                self._points[3:] = self._points[3:] if self._is_eye_placed else found.eye
            except LipSyncError as error:
                self._problem = Message.of(error)
            self._preview.show(_POSES[_SHAPES[self._shape]])
        self._seconds = time.monotonic() - start
        self._area.tag_redraw()

    def _pointer(self, event: Event) -> Vector:
        return Vector((event.mouse_x - self._region.x, event.mouse_y - self._region.y))

    def _hit(self, event: Event) -> Point | None:
        """The nearest of a few rays around the pointer: one alone can slip between the lips to the back of the head."""
        rays = [self._ray(self._pointer(event) + Vector((0, nudge))) for nudge in (0, 3, -3)]
        depths = [depth for ray in rays if (depth := self._tree.ray_cast(*ray)[3]) is not None]
        if not depths:
            return None
        x, y, z = rays[0][0] + min(depths) * rays[0][1]
        return x, y, z

    def _ray(self, spot: Any) -> tuple[Any, Any]:
        region, view = self._region, self._region.data
        return view3d_utils.region_2d_to_origin_3d(region, view, spot), view3d_utils.region_2d_to_vector_3d(
            region, view, spot
        )

    def _spots(self) -> list[Vector | None]:
        return [view3d_utils.location_3d_to_region_2d(self._region, self._region.data, point) for point in self._points]

    def _lines(self) -> list[Message]:
        steps = (
            Message("Click one corner of the mouth"),
            Message("Click the other corner"),
            Message("Click the tip of the chin"),
        )
        why = [] if self.head.finding.sure else [self.head.doubt()]
        if len(self._points) < 3:
            return [*why, steps[len(self._points)], Message("Esc: cancel")]
        return [
            *(why if self.head.finding.mouth else ()),
            self._problem
            or Message("Drag the marks to the corners of the mouth, the chin, and the corners of one eye"),
            Message("Tab: next shape ({shape})    Enter: make the face    Esc: cancel", shape=_SHAPES[self._shape]),
        ]

    def _draw(self) -> None:
        context: Any = bpy.context
        if context.region != self._region:
            return
        scale = context.preferences.system.ui_scale
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 6, 0, 0, 0, 1)
        blf.size(0, 15 * scale)
        for spot, colour in zip(self._spots(), (_CORNER, _CORNER, _CHIN, _EYE, _EYE), strict=False):
            if spot:
                _write("●", spot.x - blf.dimensions(0, "●")[0] / 2, spot.y - 5 * scale, colour)
        for row, line in enumerate(reversed(self._lines())):
            _write(line.render(pgettext_iface), 70 * scale, (24 + 24 * row) * scale, _WHITE)
        blf.disable(0, blf.SHADOW)


def _write(text: str, x: float, y: float, colour: tuple[float, float, float, float]) -> None:
    blf.color(0, *colour)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
