"""The built zip, installed in a clean profile of the Blender program."""

import json
import os
import re
import runpy
import subprocess
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest
from heads import HALF_WIDTH, head, lips
from rig_scenes import OCULUS, add, mesh, new_file

REPOSITORY = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
SAMPLES = REPOSITORY / "sample_assets"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return runpy.run_path(str(REPOSITORY / "tools" / "build.py"))["build"](tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def blender(archive, tmp_path_factory):
    """Runs a Blender that has the extension, away from the checkout."""
    profile = tmp_path_factory.mktemp("profile")

    def run(*arguments, code=0):
        done = subprocess.run(
            [bpy.app.binary_path, "--background", "--python-exit-code", "1", *arguments],
            env=os.environ | {"BLENDER_USER_RESOURCES": str(profile)},
            cwd=profile,
            capture_output=True,
            encoding="utf-8",
        )
        said = done.stdout + done.stderr
        assert done.returncode == code, said
        assert "Traceback" not in said, said
        return said

    run("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive)
    return run


def test_zip_holds_the_package_at_its_root_and_nothing_compiled(archive):
    with zipfile.ZipFile(archive) as opened:
        sizes = {entry.filename: entry.compress_size for entry in opened.infolist()}
    assert {"blender_manifest.toml", "__init__.py", "LICENSE", "sample_assets/character.blend"} <= set(sizes)
    assert not [name for name in sizes if name.endswith((".pyc", ".so", ".pyd", ".dll", ".whl"))]
    assert sum(size for name, size in sizes.items() if name.startswith("sample_assets/")) <= 900_000


@pytest.mark.parametrize(
    "forbidden",
    [
        rb"sys\.path\b|addsitedir",
        rb"(?<![.\w])(eval|exec)\(",
        rb"(import|from) (threading|multiprocessing|concurrent)",
        rb"(import|from) (socket|http|requests|urllib\.request|pip|ensurepip)\b",
    ],
)
def test_the_zip_has_no_code_that_the_platform_forbids(archive, forbidden):
    with zipfile.ZipFile(archive) as opened:
        sources = {name: opened.read(name) for name in opened.namelist() if name.endswith(".py")}
    assert [name for name, source in sources.items() if re.search(forbidden, source)] == []


def test_manifest_meets_the_platform_rules_that_validate_leaves_out():
    manifest = tomllib.loads((REPOSITORY / "blender_manifest.toml").read_text(encoding="utf-8"))
    assert manifest["license"] == ["SPDX:GPL-3.0-or-later"]
    assert "blender" not in manifest["name"].lower()
    assert set(manifest["permissions"]) == {"files"}


@pytest.mark.program
def test_zip_validates(blender, archive):
    assert "Success" in blender("--command", "extension", "validate", archive)


@pytest.mark.program
def test_extension_disables_without_a_trace_and_enables_again(blender):
    assert "toggled cleanly" in blender("--python", HERE / "toggle_extension.py")


@pytest.mark.program
def test_installed_command_bakes_the_sample(blender, tmp_path):
    baked = tmp_path / "baked.blend"
    bake = ["bake", SAMPLES / "english.wav", "--object", "Character", "--output", baked]
    blender(SAMPLES / "character.blend", "--command", "lipsync", *bake, "--transcript", SAMPLES / "english.transcript")
    assert "mouth speaks" in blender("--python", HERE / "check_bake.py", "--", baked)


@pytest.mark.program
def test_installed_buttons_keep_polish_and_a_second_blender_finds_the_extension(blender):
    assert "polish kept" in blender("--python", HERE / "polish_and_bake.py")


@pytest.mark.program
def test_installed_command_has_help_and_exit_codes(blender, tmp_path):
    assert "convert" in blender("--command", "lipsync", "--help")
    blender("--command", "lipsync", "bake", code=2)
    missing = ["convert", "missing.wav", "--to", "csv", "--output-dir", tmp_path]
    assert "missing.wav" in blender("--command", "lipsync", *missing, code=1)


@pytest.mark.program
def test_installed_command_converts_a_sound(blender, tmp_path):
    blender("--command", "lipsync", "convert", SAMPLES / "eng*.wav", "--to", "labels", "--output-dir", tmp_path)
    assert (tmp_path / "english.txt").read_text().count("PP") >= 6


@pytest.mark.program
def test_installed_batch_has_the_users_add_ons_as_bake_has(blender, tmp_path):
    install = f"preferences.addon_install(filepath={str(HERE / 'prepares_characters.py')!r})"
    steps = ["import bpy", f"bpy.ops.{install}", "bpy.ops.preferences.addon_{}(module='prepares_characters')"]
    switch = "; ".join([*steps, "bpy.ops.wm.save_userpref()"])
    row = f"{SAMPLES / 'character.blend'},{SAMPLES / 'english.wav'},Prepared,baked.blend"
    (tmp_path / "jobs.csv").write_text(f"blend,source,object,output\n{row}\n", encoding="utf-8")
    blender("--python-expr", switch.format("enable"))
    try:
        blender("--command", "lipsync", "batch", tmp_path / "jobs.csv", "--report", tmp_path / "report.json")
    finally:
        blender("--python-expr", switch.format("disable"))
    assert json.loads((tmp_path / "report.json").read_bytes())["summary"]["done"] == 1
    assert "mouth speaks" in blender("--python", HERE / "check_bake.py", "--", tmp_path / "baked.blend")


@pytest.mark.program
@pytest.mark.parametrize(
    ("suffix", "start"), [(".blend", None), (".glb", b"glTF"), (".gltf", b"{"), (".fbx", b"Kaydara FBX")]
)
def test_installed_command_makes_actions(blender, tmp_path, suffix, start):
    (tmp_path / "greeting.csv").write_text("time,aa\n0,0\n0.1,1\n0.2,0\n")
    blend, output = tmp_path / "in.blend", tmp_path / f"game{suffix}"
    new_file()
    mesh("Head", OCULUS)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True)
    blender("--command", "lipsync", "actions", tmp_path, "--blend", blend, "--object", "Head", "--output", output)
    if suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(output))
        assert "greeting" in bpy.data.actions
    else:
        assert output.read_bytes().startswith(start)
        assert b"greeting" in output.read_bytes()


@pytest.mark.program
def test_installed_command_makes_a_mouth(blender, tmp_path):
    blend, output, bare = tmp_path / "in.blend", tmp_path / "out.blend", head()
    new_file()
    add("Head", bpy.data.meshes.new("Head")).data.from_pydata(bare.points.tolist(), [], bare.faces.tolist())
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True)
    blender("--command", "lipsync", "make-face", "--blend", blend, "--object", "Head", "--output", output)
    bpy.ops.wm.open_mainfile(filepath=str(output))
    upper, lower = (bpy.data.shape_keys[0].key_blocks["viseme_aa"].data[vertex].co for vertex in lips()[:2])
    assert upper.z - lower.z > 0.5 * HALF_WIDTH
