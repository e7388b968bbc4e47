"""Drives Blender's real window on a virtual screen, for the window test, the screenshots and a benchmark.

`run` starts Xvfb and a second Blender. Its script calls `perform` with a generator, which yields whenever the window
should get a turn.
"""

import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

REPOSITORY = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT = 1400, 1000
PATIENCE = 240  # seconds, for a slow machine that draws without a graphics card

Turns = Iterator[None]


def run(script: Path, *arguments: str | Path) -> str:
    """Runs the script in a window with the add-on enabled, and returns what it printed. Raises if it failed."""
    with tempfile.TemporaryDirectory() as folder:
        server = [
            "Xvfb",
            "-displayfd",
            "1",
            "-screen",
            "0",
            f"{WIDTH}x{HEIGHT}x24",
            "-fbdir",
            folder,
            "-nolisten",
            "tcp",
            "-nocursor",
        ]
        with subprocess.Popen(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
            try:
                settings = {"DISPLAY": f":{screen.stdout.readline().strip()}", "BLENDER_USER_RESOURCES": folder}
                start = f"import sys; sys.path[:0] = {[str(REPOSITORY), str(REPOSITORY / 'tools')]}; import window"
                command = [bpy.app.binary_path, "--factory-startup", "--enable-event-simulate", "-noaudio"]
                command += ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT), "--python-exit-code", "1"]
                command += ["--python-expr", f"{start}; window.prepare()", "--python", script, "--", *arguments]
                done = subprocess.run(
                    command,
                    env=os.environ | settings,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    timeout=4 * PATIENCE,
                )
            finally:
                screen.terminate()
    # An error while drawing a panel is only printed.
    if done.returncode or "Traceback" in done.stdout or "rna_uiItem" in done.stdout:
        raise RuntimeError(done.stdout)
    return done.stdout


def prepare() -> None:
    import lipsync_addon

    view = bpy.context.preferences.view
    view.show_splash, view.show_tooltips, view.smooth_view, view.filebrowser_display_type = False, False, 0, "SCREEN"
    bpy.context.preferences.system.viewport_aa = "FXAA"
    lipsync_addon.register()


def perform(turns: Turns) -> None:
    """Takes a step of the generator on each turn of the window, and ends the process with it."""

    def step() -> float:
        try:
            next(turns)
        except BaseException as end:
            if failed := not isinstance(end, StopIteration):
                traceback.print_exc()
            sys.stdout.flush()
            os._exit(failed)
        return 0.01

    bpy.app.timers.register(step, first_interval=0.2, persistent=True)


def window() -> Any:
    return bpy.context.window_manager.windows[0]


def area(kind: str) -> Any:
    return next((area for area in window().screen.areas if area.type == kind), None)


def region(kind: str, part: str = "WINDOW") -> Any:
    return next(region for region in area(kind).regions if region.type == part)


def inside(kind: str, part: str = "WINDOW") -> Any:
    return bpy.context.temp_override(window=window(), area=area(kind), region=region(kind, part))


def settle(turns: int = 4) -> Turns:
    for _ in range(turns):
        yield


def until(condition: Callable[[], object]) -> Turns:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the window never got there")
        yield


_pointer = {"x": 0, "y": 0}
_last_found: dict[str, int] = {}


def move(x: int, y: int) -> Turns:
    _pointer.update(x=x, y=y)
    window().event_simulate("MOUSEMOVE", "NOTHING", **_pointer)
    yield from settle(2)


def hover(kind: str) -> Turns:
    found = region(kind)
    yield from move(found.x + found.width // 3, found.y + found.height // 2)


def press(key: str, **modifiers: Any) -> Turns:
    window().event_simulate(key, "PRESS", **_pointer, **modifiers)
    yield
    window().event_simulate(key, "RELEASE", **_pointer)
    yield from settle(2)


def drag(x: int, y: int, by: int, let_go: bool = True, up: int = 0) -> Turns:
    yield from move(x, y)
    window().event_simulate("LEFTMOUSE", "PRESS", **_pointer)
    for share in (0.5, 1):
        yield from move(x + round(share * by), y + round(share * up))
    if let_go:
        window().event_simulate("LEFTMOUSE", "RELEASE", **_pointer)
        yield from settle(2)


def write(text: str) -> Turns:
    for letter in text:
        window().event_simulate("SPACE" if letter == " " else letter.upper(), "PRESS", unicode=letter, **_pointer)
    yield from settle()


def _is_on(command: str, kind: str, part: str) -> bool:
    with inside(kind, part):
        copy = bpy.ops.ui.copy_python_command_button
        return bool(copy.poll() and copy() and command in bpy.context.window_manager.clipboard)


def find(command: str, kind: str = "VIEW_3D", part: str = "UI", across: float = 0.4) -> Generator[None, None, bool]:
    """Moves the pointer up and down a region until it rests on the button whose Python command holds this text."""
    column = region(kind, part)
    rows = range(column.y + column.height - 8, column.y, -18)
    # The next button is usually near the last.
    for y in sorted(rows, key=lambda y: abs(y - _last_found.get(part, rows[0]))):
        yield from move(column.x + round(across * column.width), y)
        if _is_on(command, kind, part):
            _last_found[part] = y
            return True
    return False


def click_in_header(command: str, kind: str) -> Turns:
    row = region(kind, "HEADER")
    for x in range(row.x + 150, row.x + row.width, 60):
        yield from move(x, row.y + row.height // 2)
        if _is_on(command, kind, "HEADER"):
            return (yield from press("LEFTMOUSE"))
    raise LookupError(f"no button for {command}")


def narrow_view(share: float) -> None:
    """Without a graphics card, drawing the 3D view takes most of a test's time."""
    with inside("VIEW_3D"):
        bpy.ops.screen.area_split(direction="VERTICAL", factor=share)
    area("VIEW_3D").type = "CONSOLE"


def blank_view() -> None:
    narrow_view(0.35)
    space = area("VIEW_3D").spaces.active
    space.show_object_viewport_mesh = space.overlay.show_overlays = space.show_gizmo = False
    space.show_region_toolbar, bpy.context.preferences.system.use_region_overlap = False, False


def expect(height: int) -> None:
    """Saves `find` some time: the sidebar's next button is about this far above its lower edge."""
    _last_found["UI"] = region("VIEW_3D", "UI").y + height


def scroll(down: int, kind: str = "VIEW_3D", part: str = "UI") -> Turns:
    with inside(kind, part):
        bpy.ops.view2d.pan(deltay=-down)
    _last_found.pop(part, None)
    yield from settle()


def click(command: str, kind: str = "VIEW_3D", part: str = "UI", across: float = 0.4) -> Turns:
    for pixels in (HEIGHT // 2, -HEIGHT, 0):
        if (yield from find(command, kind, part, across)):
            return (yield from press("LEFTMOUSE"))
        yield from scroll(pixels, kind, part)
    raise LookupError(f"no button for {command}")


def choose_file(path: Path) -> Turns:
    """In the file browser that a click has opened."""
    yield from until(lambda: area("FILE_BROWSER"))
    yield from settle(10)
    chooser = area("FILE_BROWSER").spaces.active.params
    chooser.directory, chooser.filename = bytes(path.parent), path.name
    yield from settle(10)
    yield from click("file.execute", "FILE_BROWSER", "EXECUTE", 0.95)
    yield from until(lambda: not area("FILE_BROWSER"))
    yield from idle()


def idle() -> Turns:
    from lipsync_addon.ui.background import BackgroundOperator

    yield from until(lambda: not BackgroundOperator.running)
    yield from settle()


def open_tab(kind: str = "VIEW_3D") -> Turns:
    area(kind).spaces.active.show_region_ui = True
    yield from settle(10)
    yield from until(lambda: region(kind, "UI").active_panel_category != "UNSUPPORTED")
    region(kind, "UI").active_panel_category = "Lip Sync"
    region(kind, "UI").tag_redraw()
    yield from settle()


def heighten(kind: str, by: int) -> Turns:
    """Drags the upper edge of an editor."""
    x, y = area(kind).x + 300, area(kind).y + area(kind).height + 1
    yield from move(x, y)
    with bpy.context.temp_override(window=window()):
        bpy.ops.screen.area_move(x=x, y=y, delta=by)
    yield from settle()


def unfold(*names: str) -> None:
    """Opens sub-panels. Call it before they are first drawn."""
    for name in names:
        panel = getattr(bpy.types, f"LIPSYNC_PT_{name}")
        bpy.utils.unregister_class(panel)
        panel.bl_options = set()
        bpy.utils.register_class(panel)


def pixels_of(part: Any = None) -> Any:
    """The screen, or one area or region, as RGBA rows from the bottom. Blender's own screenshot is black under Xvfb."""
    # Xvfb's file ends with the screen: rows from the top, of blue, green, red and a spare byte.
    data = Path(os.environ["BLENDER_USER_RESOURCES"], "Xvfb_screen0").read_bytes()[-WIDTH * HEIGHT * 4 :]
    pixels = np.frombuffer(data, np.uint8).reshape(HEIGHT, WIDTH, 4)[::-1, :, [2, 1, 0, 3]] / 255
    pixels[..., 3] = 1
    return pixels[part.y : part.y + part.height, part.x : part.x + part.width] if part else pixels


def screenshot(path: Path, part: Any = None) -> None:
    pixels = pixels_of(part)
    image = bpy.data.images.new("Screenshot", pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    image.file_format = "PNG"
    image.save(filepath=str(path), quality=100)
    bpy.data.images.remove(image)
