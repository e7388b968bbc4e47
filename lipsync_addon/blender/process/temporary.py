"""Temporary folders that are removed even if this Blender crashes or is killed."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.files import writing
from . import cleanup

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class TemporaryFolder:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="lipsync-"))
        self._cleanup = None
        with suppress(OSError):  # some sandboxes let no program start another
            self._cleanup = subprocess.Popen(
                [sys.executable or "python3", "-I", "-S", cleanup.__file__, self.path],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # so that it outlives a terminal that is closed
                creationflags=NO_WINDOW,
            )

    def end_with_this_blender(self, process_id: int) -> None:
        if self._cleanup and self._cleanup.stdin:
            with suppress(OSError):
                self._cleanup.stdin.write(b"%d\n" % process_id)

    def remove(self) -> None:
        cleanup.remove(str(self.path))
        if process := self._cleanup:
            self._cleanup = None
            with process:
                process.kill()


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A failure to write there becomes one line."""
    with writing(Path(tempfile.gettempdir())):
        folder = TemporaryFolder()
        try:
            yield folder.path
        finally:
            folder.remove()
