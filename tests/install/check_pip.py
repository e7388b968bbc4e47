"""Run with plain Python: the wheel that pip builds from a git URL must give a `lipsync` command that bakes.

It installs from a package index, so it is a step of CI and no part of the test run. The git URL gives the last commit.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tools"))

import launcher  # noqa: E402


def check(folder):
    bpy = launcher.find("4.5")
    # Where bpy is native, its Python is one for which pip fetches it. Elsewhere the emulated one stands in.
    subprocess.run([bpy.command[0] if launcher.HAS_WHEEL else sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin" / "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", f"git+{REPOSITORY.as_uri()}"], cwd=folder, check=True)
    subprocess.run([*pip, "install", *folder.glob("*.whl")], cwd=folder, check=True)
    (site,) = folder.glob("lib/*/site-packages")
    emulator = [] if launcher.HAS_WHEEL else ["env", f"PYTHONPATH={bpy.site}:{site}", *bpy.command]

    def lipsync(*arguments):
        subprocess.run([*emulator, folder / "bin" / "lipsync", *arguments], cwd=folder, check=True)

    samples = site / "lipsync_addon" / "sample_assets"
    source = samples / "english.csv"
    assert (site / "lipsync_addon" / "speech" / "weights.npz").exists()
    if launcher.HAS_WHEEL:  # emulated, it takes a minute
        lipsync("convert", samples / "english.wav", "--transcripts", "--to", "csv", "--output-dir", ".")
        source = "english.csv"
    lipsync("bake", source, "--blend", samples / "character.blend", "--object", "Character", "--output", "a.blend")
    launcher.find().check(Path(__file__).with_name("check_bake.py"), folder / "a.blend")
    print("pip install: baked")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        check(Path(name))
