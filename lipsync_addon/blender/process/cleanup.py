"""A program of its own, which outlives a Blender that is killed, ends its worker and removes its temporary folder.

It waits for the end of its input, which every system signals when a process dies. A worker could not do that for
itself without a thread, and hears no signal while `aud` decodes.
"""

import os
import shutil
import sys
import time
from contextlib import suppress

_SIGKILL = 9  # Windows has no name for it, and ends a process for any number
_TRIES, _SECONDS_BETWEEN_TRIES = 40, 0.05


def remove(folder: str) -> None:
    """A worker's own workers may still write there for a moment, and Windows removes no file that is open."""
    for _ in range(_TRIES):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            return
        time.sleep(_SECONDS_BETWEEN_TRIES)


if __name__ == "__main__":
    for process_id in sys.stdin.read().split():
        with suppress(OSError):
            os.kill(int(process_id), _SIGKILL)
    remove(sys.argv[1])
