"""Runs the tests inside a real Blender. Other arguments go to pytest."""

import argparse
import os
import shutil
import subprocess
import sys

import debian
import launcher

PLAYERS = launcher.REPOSITORY / "tests/export/players"


def install_players() -> None:
    """three.js and Khronos's validator, which play the exports."""
    if not (PLAYERS / "node_modules").exists():
        if not shutil.which("npm") and debian.is_host():
            debian.install(["npm"])
        options = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--silent"]
        subprocess.run([shutil.which("npm") or "npm", "install", *options], cwd=PLAYERS, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    launcher.add_option(parser)
    parser.add_argument("-m", dest="marks", help="only the tests that match this expression of marks")
    options, arguments = parser.parse_known_args()
    blender = launcher.find(options.blender, for_tests=True)
    marks = [f"({options.marks})"] if options.marks else []
    if not blender.is_program:
        marks.append("not program")
    else:
        install_players()
    os.chdir(launcher.REPOSITORY)
    return blender.python("-m", "pytest", "-m", " and ".join(marks), *arguments)


if __name__ == "__main__":
    sys.exit(main())
