"""The package's layers, read from its import statements."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "lipsync_addon"
MIDDLE = ("formats", "speech", "playback", "mapping")
# What each layer that knows nothing of Blender may import, besides itself.
BENEATH = {
    "core": (),
    **dict.fromkeys((*MIDDLE, "sculpting"), ("core",)),
    "keys": ("core", "mapping"),
    "pipeline": ("core", *MIDDLE, "keys"),
}
BLENDER_MODULES = {"aud", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "idprop", "mathutils"}
SHIPPED_LIBRARIES = {*sys.stdlib_module_names, "numpy", "charset_normalizer"}


def imports(path):
    """Each name that a file imports, as written: relative ones start with a dot."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (prefix + alias.name for alias in node.names)


def forbidden(files, is_allowed):
    assert files
    return [
        f"{path.relative_to(PACKAGE)}: {name}" for path in files for name in imports(path) if not is_allowed(path, name)
    ]


@pytest.mark.parametrize("layer", BENEATH)
def test_layer_imports_only_what_is_beneath_it(layer):
    def is_allowed(path, name):
        parts = resolve_name(name, ".".join(path.relative_to(PACKAGE.parent).parent.parts)).split(".")
        return parts[1] in (layer, *BENEATH[layer]) if parts[0] == PACKAGE.name else parts[0] in SHIPPED_LIBRARIES

    assert forbidden(list((PACKAGE / layer).rglob("*.py")), is_allowed) == []


def test_imports_are_relative_or_shipped_with_blender():
    """Blender loads the package as bl_ext.<repository>.lipsync, where its own name finds nothing."""

    def is_allowed(path, name):
        return name.startswith(".") or name.split(".")[0] in SHIPPED_LIBRARIES | BLENDER_MODULES

    assert forbidden(list(PACKAGE.rglob("*.py")), is_allowed) == []


def test_no_thread_is_started():
    """Blender's extensions platform turns an add-on away for that."""
    files = list(PACKAGE.rglob("*.py"))
    assert forbidden(files, lambda _, name: name.split(".")[0] not in ("threading", "_thread", "concurrent")) == []


def test_old_files_are_read_without_todays_motion():
    """Else a change to the mouth would invent polish in them. What replays a line shares only the names of types."""

    def is_allowed(path, name):
        name = resolve_name(name, ".".join(path.relative_to(PACKAGE.parent).parent.parts)).removeprefix(PACKAGE.name)
        if path.parent.name == "replay1":
            return not name.startswith(".") or name.startswith((".upgrade.replay1.", ".core.arrays."))
        return not name.startswith(
            (".playback", ".pipeline.performing", ".core.mouth", ".core.thinning", ".mapping.blend", ".mapping.library")
        )

    assert forbidden(list((PACKAGE / "upgrade").rglob("*.py")), is_allowed) == []
