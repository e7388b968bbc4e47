"""Which files `convert` reads and replaces. It needs no Blender, so that any system's Python can run it."""

import io
import sys
from pathlib import Path

import pytest

from lipsync_addon import formats
from lipsync_addon.cli import main

LINE = "0.2\t0.3\tPP\n0.3\t0.5\taa\n"
CURVES = "time,PP,aa,まばたき\n0,0,0,0\n0.5,1,0,1\n1,0,1,0\n1.5,0,0,0\n"
SAME_NAMED_WORK = {
    "labels": "Hello, my name is Poppy.\n",
    "csv": "time,PP,FF,TH,DD,kk,aa\n0,0,0,0,0,0,0.5\n",
    "textgrid": 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n1\n<exists>\n1\n"IntervalTier"\n"phones"\n',
    "rhubarb": '{\n  "metadata": {\n    "soundFile": "take.wav"\n  },\n  "mouthCues": []\n}\n',
    "moho": "MohoSwitch1\n1 smile\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("take.lab").write_text(LINE)


def convert(*arguments, to="labels", into="out"):
    return main(["convert", *arguments, "--to", to, "--output-dir", into])


def written():
    return sorted(path.name for path in Path("out").iterdir())


@pytest.mark.parametrize("kind", formats.WRITERS)
def test_an_earlier_output_is_replaced(kind):
    output, contents = Path("out", "take" + formats.WRITERS[kind].suffix), set()
    for text in (LINE, CURVES, LINE.replace("aa", "oh")):
        Path("take.lab").write_text(text, encoding="utf-8")
        assert convert("take.lab", to=kind) == 0
        contents.add(output.read_bytes())
    assert len(contents) == 3


@pytest.mark.parametrize("kind", SAME_NAMED_WORK)
def test_any_other_file_is_left_and_named_unless_forced(kind, capsys):
    work = Path("take" + formats.WRITERS[kind].suffix)
    work.write_text(SAME_NAMED_WORK[kind], newline="\n")
    Path("next.lab").write_text(LINE)
    assert convert("take.lab", "next.lab", to=kind, into=".") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{work} is not an earlier output" in line
    assert (work.read_text(), work.with_stem("next").exists()) == (SAME_NAMED_WORK[kind], True)
    assert convert("take.lab", "--force", to=kind, into=".") == 0
    assert formats.read(work, fps=24)


def test_an_output_that_was_edited_is_kept_and_one_that_was_only_copied_is_not():
    output = Path("out/take.txt")
    assert convert("take.lab") == 0
    output.write_bytes(output.read_bytes())
    assert (convert("take.lab"), written()) == (0, ["take.txt"])
    output.write_bytes(edited := output.read_bytes().replace(b"aa", b"oh"))
    assert (convert("take.lab"), written()) == (0, ["take.txt", "take.txt.kept1"])
    assert Path("out/take.txt.kept1").read_bytes() == edited


def also_named(path, name):
    """As on a disk that ignores case."""
    if not Path(name).exists():
        Path(name).hardlink_to(path)


def test_a_source_is_not_overwritten_under_another_case_even_by_force(capsys):
    Path("line.CSV").write_text(CURVES, encoding="utf-8")
    also_named("line.CSV", "line.csv")
    assert convert("line.CSV", "--force", to="csv", into=".") == 1
    assert "is a source" in capsys.readouterr().err
    assert Path("line.csv").read_text("utf-8") == CURVES


def test_stars_and_question_marks_are_filled_in(capsys):
    Path("voice [2]").mkdir()
    for name in ("a1.lab", "a2.lab", "b.tsv", "._a1.lab", "c.txt"):
        Path("voice [2]", name).write_text(LINE)
    assert convert("voice [2]/*.lab", str(Path("voice [2]/?.tsv").absolute())) == 0
    assert written() == ["a1.txt", "a2.txt", "b.txt"]
    assert convert("*.wav") == 1
    assert "*.wav" in capsys.readouterr().err


def test_a_name_that_the_console_cannot_show_stops_nothing(monkeypatch):
    Path("台詞.lab").write_text(LINE)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert convert("台詞.lab", "take.lab") == 0
    assert written() == ["take.txt", "台詞.txt"]
