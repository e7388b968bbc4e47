"""The second Blender that slow work is handed to."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import bpy
import pytest

from lipsync_addon import formats
from lipsync_addon.api import LipSyncError
from lipsync_addon.blender import sample
from lipsync_addon.blender.process.worker import Worker, run_apart

pytestmark = pytest.mark.program


def test_work_gives_its_result_or_its_one_line_from_the_other_process(tmp_path):
    path = sample.FOLDER / "english.csv"
    assert (run_apart(partial(formats.read, path)).curves.times == formats.read(path).curves.times).all()
    with pytest.raises(LipSyncError, match=r"File not found: .*声\.csv"):
        run_apart(partial(formats.read, tmp_path / "声.csv"))


def test_stopping_waits_for_the_process_and_leaves_no_file():
    """Windows would refuse to remove what the process still had open."""
    worker = Worker(partial(time.sleep, 600))
    assert not worker.is_done
    worker.close()
    assert worker.is_done
    assert not worker.folder.exists()


def test_a_fault_in_the_work_comes_with_its_traceback_and_a_crash_is_one_line():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        run_apart(partial(divmod, 1, 0))
    with pytest.raises(LipSyncError, match="ended unexpectedly, with code 3"):
        run_apart(partial(os._exit, 3))


def blender_running(script):
    program = bpy.app.binary_path
    return [program, "-b", "--factory-startup", "--python-expr", script] if program else [sys.executable, "-c", script]


# The innermost worker says that it is there, and then never returns to Python, as in a long call of `aud`.
NESTED_WORK = """
import sys
from functools import partial
sys.path.append({repository!r})
from lipsync_addon.blender.process.temporary import temporary_folder
from lipsync_addon.blender.process.worker import run_apart
busy = "import socket; held = socket.create_connection({address!r}); sum(range(10**11))"
with temporary_folder():
    run_apart(partial(run_apart, partial(exec, busy)))
"""


def test_workers_their_workers_and_all_temporary_files_end_with_a_blender_that_is_killed(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        script = NESTED_WORK.format(repository=str(Path(__file__).parents[2]), address=server.getsockname())
        command = blender_running(script)
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as window:
            try:
                innermost, _ = server.accept()
                assert len(list(tmp_path.rglob("lipsync-*"))) == 3
            finally:
                window.kill()
    with innermost, suppress(ConnectionResetError):
        innermost.settimeout(20)
        assert innermost.recv(1) == b""  # a connection closes when its process ends
    assert_removed(tmp_path)


KILLED_WHILE_LISTENING = """
import bpy, os, sys
from pathlib import Path
sys.path.insert(0, {repository!r})
from lipsync_addon.blender.audio.analysis import turns_in
from lipsync_addon.pipeline.line import Line, Source
steps = turns_in(Line("a", Source(Path("a.wav")), 0, 0), None, 2)
next(steps)
os._exit(10 + len(list(Path(os.environ["TMPDIR"]).glob("lipsync-*"))))
"""


def test_the_folder_for_packed_sounds_ends_with_a_blender_that_dies_while_it_listens(tmp_path):
    script = KILLED_WHILE_LISTENING.format(repository=str(Path(__file__).parents[2]))
    command = blender_running(script)
    assert subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, timeout=120).returncode == 11
    assert_removed(tmp_path)


def assert_removed(folder):
    for _ in range(400):
        time.sleep(0.05 * any(folder.glob("lipsync-*")))
    assert not list(folder.glob("lipsync-*"))
