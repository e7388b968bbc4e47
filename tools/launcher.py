"""Runs Python inside a real Blender, which it installs where there is none.

python3 tools/launcher.py [--blender WHICH] SCRIPT [ARGS...]
"""

import argparse
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import debian

REPOSITORY = Path(__file__).resolve().parents[1]
OLDEST = (4, 5)
LINUX = sys.platform == "linux"
HAS_WHEEL = not LINUX or platform.machine() == "x86_64"
USER_CACHE = Path.home() / ".cache" / "blender-roots"
CACHE = Path(
    os.environ.get("BLENDER_CACHE") or ("/var/cache/blender-roots" if LINUX and os.geteuid() == 0 else USER_CACHE)
)

TEST_PACKAGES = ("pytest", "hypothesis")
PROGRAM_PACKAGES = (
    "blender", "git", "xvfb", "python3-numpy", "python3-pytest", "python3-hypothesis", "python3-requests",
    "python3-cattr", "libopenblas0-pthread", "libgl1", "libgl1-mesa-dri", "libegl1", "libglx-mesa0", "libopengl0",
    "libgles2", "nodejs",
)  # fmt: skip
WHEEL_LIBRARIES = (
    "libstdc++6", "libgomp1", "libx11-6", "libxext6", "libxrender1", "libxxf86vm1", "libxfixes3", "libxi6",
    "libxkbcommon0", "libsm6", "libice6", "libgl1", "libegl1", "libgl1-mesa-dri",
)  # fmt: skip
X86_TAGS = ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux_2_17_x86_64", "manylinux2014_x86_64")

# Gives a script or module what `python` would: its own arguments, and its folder on the path.
# bpy comes first because the wheel provides aud, bmesh and mathutils only after it.
# A module (pytest) ends the process at once, since the wheel can hang as it exits.
START = """\
import json, os, runpy, sys
first, last, sys.argv = json.loads({plan!r})
sys.path[:] = first + sys.path + last
import bpy
if sys.argv[0] == "-m":
    del sys.argv[0]
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except SystemExit as end:
        sys.stdout.flush()
        os._exit(int(end.code or 0))
else:
    runpy.run_path(sys.argv[0], run_name="__main__")
"""


@dataclass(frozen=True)
class Blender:
    """The Blender program, or a Python that has the bpy wheel."""

    command: Sequence[str]
    is_program: bool
    site: Path | None = None  # packages installed for it

    def python(self, *arguments: str | Path) -> int:
        """Run `SCRIPT ARGS...` or `-m MODULE ARGS...` without a window, and return its exit code."""
        folder = Path.cwd() if arguments[0] == "-m" else Path(arguments[0]).resolve().parent
        environment = dict(os.environ)
        last = [REPOSITORY]
        if self.is_program:
            options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
            last += [self.site] if self.site else []
        else:
            options = ["-c"]
            environment["PYTHONPATH"] = str(self.site)  # so that child processes have bpy too
        start = START.format(plan=json.dumps([[folder], last, arguments], default=str))
        return subprocess.run([*self.command, *options, start], env=environment).returncode

    def check(self, *arguments: str | Path) -> None:
        """As `python`, but a failure ends this process too."""
        if code := self.python(*arguments):
            sys.exit(code)


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--blender",
        metavar="WHICH",
        default=os.environ.get("BLENDER"),
        help="a series such as 4.5 for that bpy wheel, 'debian' for Debian's newest build, or a program's path "
        "(default: $BLENDER, else an installed Blender, else the wheel, else Debian's build)",
    )


def find(which: str | None = None, *, for_tests: bool = False) -> Blender:
    """The Blender that `--blender` names, installed if need be."""
    if which == "debian":
        return _debian_program()
    if which and re.fullmatch(r"\d+\.\d+", which):
        return _wheel(which)
    for program in [which] if which else _usual_programs():
        if shutil.which(program) and _version(program) >= OLDEST:
            return Blender([program], True, _test_packages(program) if for_tests else None)
    if which:
        sys.exit(f"{which} is not Blender {OLDEST[0]}.{OLDEST[1]} or later")
    if not HAS_WHEEL:
        return _debian_program()
    # The series that suits this Python. Intel Macs have only the older.
    intel_mac = sys.platform == "darwin" and platform.machine() == "x86_64"
    return _wheel("5.2" if sys.version_info[:2] == (3, 13) and not intel_mac else "4.5")


def _usual_programs() -> list[str]:
    windows = Path(os.environ.get("PROGRAMFILES", "/"), "Blender Foundation").glob("Blender */blender.exe")
    return ["blender", "/Applications/Blender.app/Contents/MacOS/Blender", *sorted(map(str, windows), reverse=True)]


def _version(program: str) -> tuple[int, ...]:
    found = re.search(
        r"Blender (\d+)\.(\d+)", subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    )
    return tuple(map(int, found.groups())) if found else ()


def _test_packages(program: str) -> Path:
    ask = "import sys; print('Python is %d.%d' % sys.version_info[:2])"
    answer = subprocess.check_output([program, "--background", "--factory-startup", "--python-expr", ask], text=True)
    python = re.findall(r"Python is (\S+)", answer)[0]
    return _pip_install(CACHE / f"pytest-{python}", python, *TEST_PACKAGES)


def _pip_install(site: Path, python: str, *arguments: str) -> Path:
    """A folder of packages for that version of Python."""
    if not site.exists():
        print(f"Installing Python packages in {site}", file=sys.stderr)
        pip = [sys.executable, "-m", "pip"]
        if debian.is_host() and subprocess.run([*pip, "--version"], capture_output=True).returncode:
            debian.install(["python3-pip"])
        partial = site.with_name(f"{site.name}.part")
        shutil.rmtree(partial, ignore_errors=True)
        options = ["--quiet", "--only-binary=:all:", "--ignore-requires-python", f"--python-version={python}"]
        subprocess.run([*pip, "install", f"--target={partial}", *options, *arguments], check=True)
        partial.rename(site)
    return site


def _debian_root(name: str) -> Path:
    if not debian.is_host():
        sys.exit("Blender cannot be fetched for this system: install 4.5 or later, and name it with --blender")
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / name


def _debian_program() -> Blender:
    root = _debian_root("program")
    # A root is read-only, so Python would compile these at every start.
    compile_scripts = 'chroot "$1" python3 -m compileall -q /usr/share/blender/scripts'
    debian.bootstrap(root, "sid", PROGRAM_PACKAGES, "--variant=apt", f"--customize-hook={compile_scripts}")
    debian.install(PROGRAM_PACKAGES, root)
    return Blender([*debian.entering(root), "/usr/bin/blender"], True)


def _wheel(series: str) -> Blender:
    """Each wheel is built for one version of Python."""
    python, suite, numpy = ("3.11", "bookworm", "numpy<2") if series <= "5.0" else ("3.13", "trixie", "numpy")
    command = _native_python(python) if HAS_WHEEL else _emulated_python(python, suite)
    tags = [f"--platform={tag}" for tag in X86_TAGS] if LINUX else []
    site = _pip_install(CACHE / f"bpy-{series}", python, *tags, f"bpy=={series}.*", numpy, *TEST_PACKAGES)
    return Blender(command, False, site)


def _native_python(python: str) -> list[str]:
    if debian.is_host():
        debian.install(WHEEL_LIBRARIES)
    own = "{}.{}".format(*sys.version_info)
    if own == python:
        return [sys.executable]
    # uv finds that version on this machine, or else downloads it.
    uv = shutil.which("uv", path=_pip_install(CACHE / "uv", own, "uv") / "bin")
    ask = [uv, "run", "--no-project", f"--python={python}", "python", "-c", "import sys; print(sys.executable)"]
    return [subprocess.check_output(ask, text=True).strip()]


def _emulated_python(python: str, suite: str) -> list[str]:
    root = _debian_root(f"amd64-{suite}")
    merge_libraries = 'for d in lib lib64; do [ -L "$1/$d" ] || [ ! -d "$1/$d" ] || cp -a "$1/$d" "$1/usr/"; done'
    options = ["--variant=extract", "--architectures=amd64", f"--extract-hook={merge_libraries}"]
    if sys.version.startswith(python):
        options.append(f'--extract-hook={shlex.quote(sys.executable)} -m compileall -q "$1/usr/lib/python{python}"')
    debian.bootstrap(root, suite, ["python3", *WHEEL_LIBRARIES], *options)
    qemu = CACHE / "qemu"  # the host's /usr is out of sight in the root
    if not qemu.exists():
        debian.install(["qemu-user-static"])
        shutil.copy("/usr/bin/qemu-x86_64-static", qemu)
    return [*debian.entering(root), str(qemu), "-cpu", "max", f"/usr/bin/python{python}"]


def main() -> int:
    parser = argparse.ArgumentParser(description="Run a Python script inside Blender.")
    add_option(parser)
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    return find(options.blender).python(options.script, *options.arguments)


if __name__ == "__main__":
    sys.exit(main())
