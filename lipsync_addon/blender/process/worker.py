"""Runs one piece of work in a second Blender, so that the window stays alive without a thread."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import bpy

from ...core import steps
from ...core.files import writing
from ...core.messages import LipSyncError

_PACKAGE = Path(__file__).resolve().parents[2]
# The package gets the name that it has here, which is the one that the pickled work asks for.
_START = (
    "import bpy, importlib, pathlib, runpy, sys; main, name, folder = sys.argv[-3:]; "
    "runpy.run_path(main)['load_package'](pathlib.Path(main).parent, name); "
    "importlib.import_module(name + '.blender.process.worker').serve(pathlib.Path(folder))"
)


class Worker:
    """The two ends share a private folder, since a pipe cannot be read without waiting on Windows."""

    def __init__(self, work: Callable[[], Any], environment: Mapping[str, str] | None = None) -> None:
        program = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr", _START, "--"]
        command = program if bpy.app.binary_path else [sys.executable, "-c", _START]
        with writing(Path(tempfile.gettempdir())):
            self._folder = tempfile.TemporaryDirectory(prefix="lipsync-", ignore_cleanup_errors=True)
            self.folder = Path(self._folder.name)
            (self.folder / "work").write_bytes(pickle.dumps(work))
            (self.folder / "progress").touch()
        try:
            self._process = subprocess.Popen(
                [*command, str(_PACKAGE / "__main__.py"), __name__.rsplit(".", 3)[0], str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                # A child that is stopped then leaves no files behind.
                env=os.environ | dict(environment or {}) | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.folder)),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._folder.cleanup()
            raise LipSyncError("Cannot start a second Blender: {cause}", cause=error.strerror) from None

    @property
    def is_done(self) -> bool:
        return self._process.poll() is not None

    @property
    def percent(self) -> int:
        return (self.folder / "progress").stat().st_size

    def result(self) -> Any:
        """Waits for what the work returns, or raises what it raised."""
        try:
            if self._process.wait() or not (self.folder / "answer").exists():
                raise LipSyncError("The second Blender ended unexpectedly, with code {code}", code=self._process.poll())
            error, result = pickle.loads((self.folder / "answer").read_bytes())
        finally:
            self.stop()
        if error:
            raise LipSyncError.of(error)
        return result

    def stop(self) -> None:
        """Windows removes no file that a process has open, so this waits until the child has gone."""
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()


def run_apart(work: Callable[[], Any]) -> Any:
    return Worker(work).result()


def serve(folder: Path) -> None:
    """The other end. If whoever asked for the work is itself stopped, the folder goes, and this ends without a word."""
    try:
        (folder / "answer").write_bytes(pickle.dumps(_answer(folder)))
    except FileNotFoundError:
        if (folder / "work").exists():
            raise
    os._exit(0)  # the bpy wheel can hang on its way out


def _answer(folder: Path) -> tuple[LipSyncError | None, Any]:
    """The progress is the length of a file, which can never be read half written."""
    with (folder / "progress").open("ab", buffering=0) as progress:

        def tell(share: float) -> None:
            if not (folder / "work").exists():
                os._exit(0)
            progress.write(b"." * (int(100 * share) - progress.tell()))

        steps.progress_listeners.append(tell)
        try:
            return None, pickle.loads((folder / "work").read_bytes())()
        except LipSyncError as error:
            return error, None
