"""Run with plain Python: `pip install` from a wheel and from a git URL must give a `lipsync` command that bakes.

It installs from a package index, so it is a step of CI and no part of the test run. The git URL gives the last commit.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tools"))

import launcher  # noqa: E402


def check(requirement, folder, wheel, hears):
    # Where the wheel is native, its Python is one for which pip fetches bpy. Elsewhere the emulated one stands in.
    subprocess.run([wheel.command[0] if launcher.HAS_WHEEL else sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", requirement], cwd=folder, check=True)
    (site,) = folder.glob("lib/*/site-packages")
    emulator = [] if launcher.HAS_WHEEL else ["env", f"PYTHONPATH={wheel.site}:{site}", *wheel.command]

    def lipsync(*arguments):
        subprocess.run([*emulator, folder / "bin" / "lipsync", *arguments], cwd=folder, check=True)

    samples = site / "lipsync_addon" / "sample_assets"
    source = samples / "english.csv"
    assert (site / "lipsync_addon" / "speech" / "weights.npz").exists()
    if hears:
        lipsync("convert", samples / "english.wav", "--transcripts", "--to", "csv", "--output-dir", ".")
        source = "english.csv"
    lipsync("bake", source, "--blend", samples / "character.blend", "--object", "Character", "--output", "a.blend")
    launcher.find().check(Path(__file__).with_name("check_bake.py"), folder / "a.blend")


def main():
    wheel = launcher.find("4.5")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, REPOSITORY]
        subprocess.run(build, check=True)
        (built,) = folder.glob("*.whl")
        for source, requirement in {"wheel": built, "git": f"git+{REPOSITORY.as_uri()}"}.items():
            check(
                requirement, folder / source, wheel, hears=source == "wheel" and launcher.HAS_WHEEL
            )  # emulated, it takes a minute
            print(f"pip install from {source}: baked")


if __name__ == "__main__":
    main()
