"""Runs the tests on Windows' Python and Blender 4.5's Windows wheel, under Wine. Arguments go to pytest.

For Debian and Ubuntu hosts that have micromamba. Wine is the x86-64 build under qemu, on Arm too.
"""

import os
import shlex
import shutil
import subprocess
import sys

import debian
import launcher

FOLDER = launcher.CACHE / "wine"
QEMU, SYSTEM, PREFIX = FOLDER / "qemu", FOLDER / "system", FOLDER / "prefix"
PROGRAMS = SYSTEM / "usr/lib/wine"
EMULATOR = [str(QEMU / "usr/bin/qemu-x86_64"), "-cpu", "max", "-L", str(SYSTEM)]
PYTHON = "3.11"
PACKAGES = ("bpy==4.5.*", "numpy<2", "colorama", *launcher.TEST_PACKAGES)
# The wheel can hang as it exits.
START = "import bpy, os, pytest, sys; code = pytest.main(sys.argv[1:]); sys.stdout.flush(); os._exit(code)"


def install_wine() -> None:
    debian.bootstrap(QEMU, "trixie", ["qemu-user"], "--variant=extract")  # Wine crashes at random under Debian 12's
    merge_libraries = 'for d in lib lib64; do ln -sfn "usr/$d" "$1/$d"; done'
    options = ["--variant=extract", "--architectures=amd64", f"--extract-hook={merge_libraries}"]
    debian.bootstrap(SYSTEM, "trixie", ["wine64"], *options)
    if os.geteuid():
        subprocess.run(["sudo", "chown", "-R", str(os.geteuid()), SYSTEM], check=True)
    for name in ("dev", "tmp", "var"):  # qemu would show these in place of the host's
        shutil.rmtree(SYSTEM / name, ignore_errors=True)
    # Wine starts every process through a preloader if it finds one, which lets the emulator in.
    for name, program in {"wine64-preloader": [], "wineserver": [str(PROGRAMS / "wineserver64")]}.items():
        (PROGRAMS / name).write_text(f'#!/bin/sh\nexec {shlex.join([*EMULATOR, *program])} "$@"\n')
        (PROGRAMS / name).chmod(0o755)
    # The package's own installer, which has not run, gives Wine this library with a mark in its header.
    zlib = bytearray((SYSTEM / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    zlib[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (SYSTEM / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll").write_bytes(zlib)


def install_python() -> None:
    if not shutil.which("micromamba"):
        sys.exit("micromamba is needed to fetch Python for Windows")
    wine("wineboot", "--init")
    folder = PREFIX / "drive_c/python"
    create = ["micromamba", "create", "--quiet", "--yes", "--platform=win-64", "--channel=conda-forge"]
    subprocess.run([*create, f"--prefix={folder}", f"python={PYTHON}"], check=True)
    wanted = ["--only-binary=:all:", "--platform=win_amd64", f"--python-version={PYTHON}", *PACKAGES]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", f"--target={PREFIX}/drive_c/site", *wanted], check=True
    )


def wine(*command: str) -> int:
    environment = os.environ | {
        "WINEPREFIX": str(PREFIX),
        "WINESERVER": str(PROGRAMS / "wineserver"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # or Wine offers to download them
        "PYTHONPATH": r"C:\site",
        "LC_ALL": "C.UTF-8",
    }
    start = [*EMULATOR, str(PROGRAMS / "wine64")]
    return subprocess.run([*start, *command], env=environment, cwd=launcher.REPOSITORY).returncode


def main() -> int:
    if not (PREFIX / "drive_c/site").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        install_wine()
        install_python()
    drive = PREFIX / "dosdevices/r:"
    drive.unlink(missing_ok=True)
    drive.symlink_to(launcher.REPOSITORY)
    code = wine(r"C:\python\python.exe", "-c", START, "-m", "not program", "-p", "no:cacheprovider", *sys.argv[1:])
    # Wine's console host would live on, and keep a pipe from this command open for ever.
    subprocess.run([PROGRAMS / "wineserver", "-k"], env=os.environ | {"WINEPREFIX": str(PREFIX)})
    return code


if __name__ == "__main__":
    sys.exit(main())
