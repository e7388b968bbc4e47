"""Runs work in a second Blender: the window stays alive without a thread, and a crash or a hang costs only that work.

The two ends share a private folder, since a pipe cannot be read without waiting on Windows. The worker's input only
says that there is work.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...core import steps
from ...core.files import replace_file, writing
from ...core.messages import LipSyncError, Message
from .temporary import NO_WINDOW, TemporaryFolder

_PACKAGE = __name__.rsplit(".", 3)[0]
_MAIN = Path(__file__).resolve().parents[2] / "__main__.py"
# The package gets the name that it has here, which is the one that the pickled work asks for.
_START = (
    "import importlib, pathlib, runpy, sys; main, name, folder = sys.argv[-3:]; "
    "runpy.run_path(main)['load_package'](pathlib.Path(main).parent, name); "
    "importlib.import_module(name + '.blender.process.worker').serve(pathlib.Path(folder))"
)
# Blender's options that decide which add-ons and scripts run, and so what a bake finds.
_SWITCHES = ("--factory-startup", "-y", "--enable-autoexec", "-Y", "--disable-autoexec", "--python-use-system-env")
_OPTIONS = ("--addons", "--app-template")
_ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class StartError(LipSyncError):
    """Some sandboxes and emulators let no program start another, or end it at once."""


class CrashError(LipSyncError):
    """The worker has ended without an answer."""


def _command(with_add_ons: bool) -> list[str]:
    program = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
    if not program:
        return [sys.executable, "-P", "-c", _START]
    options = ["--factory-startup"]
    if with_add_ons:
        options = [word for word in sys.argv if word in _SWITCHES]
        options += [word for pair in pairwise(sys.argv) if pair[0] in _OPTIONS for word in pair]
        options += ["--addons", _PACKAGE] if _PACKAGE.startswith("bl_ext.") else []
    return [program, "--background", *options, "--python-expr", _START, "--"]


class Worker:
    """Does one piece of work at a time until it is closed, or this Blender ends."""

    def __init__(self, work: Callable[[], Any], *, one_core: bool = False, with_add_ons: bool = False) -> None:
        """`one_core` is for one of several, whose BLAS threads would only fight each other."""
        with writing(Path(tempfile.gettempdir())):
            self._folder = TemporaryFolder()
        self.folder = self._folder.path
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.folder))  # a killed Blender leaves files there
        try:
            (self.folder / "progress").touch()
            self.process = subprocess.Popen(
                [*_command(with_add_ons), str(_MAIN), _PACKAGE, str(self.folder)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | temporary | (_ONE_CORE if one_core else {}),
                creationflags=NO_WINDOW,
            )
        except OSError as error:
            self._folder.remove()
            raise StartError.of(Message("Cannot start a second Blender: {cause}", cause=error.strerror)) from None
        self._folder.end_with_this_blender(self.process.pid)
        try:
            self.begin(work)
        except BaseException:
            self.close()
            raise

    def begin(self, work: Callable[[], Any]) -> None:
        with writing(self.folder):
            (self.folder / "answer").unlink(missing_ok=True)
            (self.folder / "work").write_bytes(pickle.dumps(work))
        assert self.process.stdin
        with suppress(OSError):  # it has died, as `result` will say
            self.process.stdin.write(b"\n")

    @property
    def is_done(self) -> bool:
        return self.process.poll() is not None or (self.folder / "answer").exists()

    @property
    def percent(self) -> int:
        return (self.folder / "progress").stat().st_size

    def result(self) -> Any:
        """Waits for what the work returns, or raises what it raised."""
        while not self.is_done:
            time.sleep(0.01)
        if not (self.folder / "answer").exists():
            ended = Message("The second Blender ended unexpectedly, with code {code}", code=self.process.poll())
            raise (CrashError if (self.folder / "started").exists() else StartError).of(ended)
        error, result = pickle.loads((self.folder / "answer").read_bytes())
        if error:
            raise error
        return result

    def close(self) -> None:
        with self.process:
            self.process.kill()  # it holds nothing unsaved
        self._folder.remove()


def run_apart(work: Callable[[], Any]) -> Any:
    with closing(Worker(work)) as worker:
        return worker.result()


def serve(folder: Path) -> None:
    """The other end. The progress is the length of a file, which can never be read half written."""
    try:
        with open(0, "rb", closefd=False) as requests, (folder / "progress").open("ab", buffering=0) as progress:

            def tell(share: float) -> None:
                progress.write(b"." * (int(100 * share) - progress.tell()))

            steps.progress_listeners.append(tell)
            (folder / "started").touch()
            for _ in requests:
                (folder / "answering").write_bytes(pickle.dumps(_answer(folder)))
                replace_file(folder / "answering", folder / "answer")
    finally:
        os._exit(1)  # the bpy wheel can hang on its way out


def _answer(folder: Path) -> tuple[Exception | None, Any]:
    try:
        return None, pickle.loads((folder / "work").read_bytes())()
    except LipSyncError as error:
        return LipSyncError.of(error), None
    except Exception:  # a fault of ours, which is shown as if it had happened at the other end
        return RuntimeError(traceback.format_exc()), None
