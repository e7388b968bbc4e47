"""The second Blender that slow work is handed to."""

import time
from functools import partial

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
    worker.stop()
    assert worker.is_done
    assert not worker.folder.exists()
