"""A named pipe where a file is expected. Opening it would wait for ever."""

import os
from pathlib import Path

import bpy
import pytest
from shots import person

from lipsync_addon.cli import main

BAKE = ["bake", "--blend", "in.blend", "--object", "Ann", "--output", "out.blend"]


@pytest.mark.parametrize(
    ("pipe", "arguments"),
    [
        ("a.wav", ["convert", "a.wav", "--to", "csv", "--output-dir", "out"]),
        ("a.wav", [*BAKE, "a.wav"]),
        ("a.csv", [*BAKE, "a.csv"]),
        ("a.txt", [*BAKE, "line.csv", "--transcript", "a.txt"]),
        ("a.json", [*BAKE, "line.csv", "--preset", "a.json"]),
        ("a.blend", [*BAKE, "line.csv", "--blend", "a.blend"]),
        ("out.blend", [*BAKE, "line.csv"]),
        ("jobs.csv", ["batch", "jobs.csv", "--report", "report.json"]),
    ],
)
def test_a_pipe_is_named_and_left(scene, tmp_path, monkeypatch, capsys, pipe, arguments):
    monkeypatch.chdir(tmp_path)
    person()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), copy=True)
    Path("line.csv").write_text("time,aa\n0,0\n1,1\n")
    os.mkfifo(pipe)
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert pipe in line
    assert Path(pipe).is_fifo()
