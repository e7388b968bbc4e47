import subprocess
from pathlib import Path

import bpy
import pytest
from shots import add_strip, person, series

import lipsync_addon
from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.cli import main

CSV = "time,PP,aa\n0,0,0\n0.5,1,0\n1,0,1\n1.5,0,0\n"
BAKE = ["bake", "--blend", "in.blend", "--object", "Ann", "--output", "out.blend"]


@pytest.fixture(autouse=True)
def folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_strip(tmp_path, "a", frame=101).lipsync_speaker = person()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), copy=True)
    Path("line.csv").write_text(CSV)


def opened(name="out.blend"):
    bpy.ops.wm.open_mainfile(filepath=str(Path(name).absolute()))


@pytest.mark.every_version
def test_bake_writes_the_output_and_leaves_the_input():
    original = Path("in.blend").read_bytes()
    assert main([*BAKE, "line.csv", "--start", "10", "--advance", "250"]) == 0
    assert Path("in.blend").read_bytes() == original
    opened()
    assert series("PP", [4, 10, 16, 28]) == pytest.approx([0, 0.5, 1, 0], abs=0.02)


@pytest.mark.parametrize("source", [["--strip", "a", "--object", "Ann"], ["--dialogue"]])
def test_bake_takes_strips_and_may_write_over_its_input(source):
    assert main(["bake", *source, "--blend", "in.blend", "--output", "in.blend"]) == 0
    opened("in.blend")
    assert series("PP", range(112, 116)).max() > 0.9
    assert sorted(path.name for path in Path().iterdir()) == ["a.wav", "in.blend", "line.csv"]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([], 2, "COMMAND"),
        (BAKE, 2, "SOURCE"),
        ([*BAKE, "line.csv", "--strip", "a"], 2, "not allowed"),
        ([*BAKE, "--strip", "a", "--start", "3"], 2, "--start"),
        ([*BAKE, "line.csv", "--rise-time", "nan"], 2, "nan"),
        ([*BAKE, "line.csv", "--rise-time", "-1"], 2, "rise time"),
        ([*BAKE, "line.csv", "--output", "line.csv"], 2, ".blend"),
        ([*BAKE, "missing.wav"], 1, "missing.wav"),
        ([*BAKE, "bad.csv"], 1, "row 3"),
        ([*BAKE, "in.blend"], 1, "in.blend"),
        ([*BAKE, "--strip", "b"], 1, "the scene has a"),
        ([*BAKE, "line.csv", "--object", "Anne"], 1, "has Ann"),
        ([*BAKE, "line.csv", "--blend", "line.csv"], 1, "not a .blend"),
        ([*BAKE, "line.csv", "--output", "line.csv/out.blend"], 1, "Cannot write"),
        (["convert", "line.csv", "--to", "csv", "--output-dir", "."], 1, "overwritten"),
        (["convert", "line.csv", "x/line.txt", "--to", "csv", "--output-dir", "out"], 2, "both"),
        (["convert", "a.wav", "--to", "labels", "--output-dir", "out"], 1, "No speech"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(capsys, arguments, code, cause):
    Path("bad.csv").write_text("time,aa\n0,0\n0.1,NaN\n0.2,1\n")
    before = {path: path.read_bytes() for path in Path().rglob("*")}
    assert main(arguments) == code
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in Path().rglob("*")} == before


def test_an_output_that_was_edited_is_kept_beside_the_new_one_unless_forced(capsys):
    def kept():
        return [path.read_bytes() for path in sorted(Path().glob("out.blend.*"))]

    assert (main([*BAKE, "line.csv"]), main([*BAKE, "line.csv"]), kept()) == (0, 0, [])
    edits = []
    for options in ([], [], ["--force"]):
        opened()
        person("Bob")
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("out.blend").absolute()), copy=True)
        assert main([*BAKE, "line.csv", "--blend", "out.blend"]) == 0
        edits.append(Path("out.blend").read_bytes())
        assert main([*BAKE, "line.csv", *options]) == 0
    assert kept() == edits[:2]
    assert "kept as out.blend.kept2" in capsys.readouterr().out


def test_convert_goes_on_after_a_bad_source():
    assert main(["convert", "missing.wav", "line.csv", "--to", "labels", "--output-dir", "out"]) == 1
    assert [cue.viseme for cue in api.read("out/line.txt").cues] == ["PP", "aa"]


def test_convert_writes_the_curves_of_speech_with_volume_and_tongue():
    assert main(["convert", str(sample.SPEECH), "--transcripts", "--to", "csv", "--output-dir", "out"]) == 0
    channels = api.read("out/english.csv").curves.channels
    assert channels["PP"].max() > 0.9
    assert channels["tongue_up"].max() > 0.3
    assert channels["Vol"].min() < -60 < -30 < channels["Vol"].max()


@pytest.mark.program
@pytest.mark.parametrize(("source", "code"), [("line.csv", 0), ("missing.csv", 1)])
def test_the_script_runs_in_a_process_of_its_own(source, code):
    script = str(Path(lipsync_addon.__file__).with_name("__main__.py"))
    start = [bpy.app.binary_path, "-b", "in.blend", "--python", script, "--"]
    arguments = ["bake", source, "--object", "Ann", "--output", "out.blend"]
    done = subprocess.run([*start, *arguments], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    assert Path("out.blend").exists() == (code == 0)


def test_two_slashes_are_the_folder_of_the_open_blend(tmp_path, monkeypatch):
    opened("in.blend")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert main(["convert", "//l*.csv", "--to", "labels", "--output-dir", "//labels"]) == 0
    assert main(["bake", "//labels/line.txt", "--object", "Ann", "--output", "//shots/a.blend"]) == 0
    assert main(["actions", "//labels", "--blend", "//in.blend", "--object", "Ann", "--output", "//b.blend"]) == 0
    assert [(tmp_path / name).is_file() for name in ("labels/line.txt", "shots/a.blend", "b.blend")] == [True] * 3
