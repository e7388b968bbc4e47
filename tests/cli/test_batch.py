import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import bpy
import pytest
from rig_scenes import OCULUS, add, key, mesh, new_file

from lipsync_addon.batch.jobs import read_jobs
from lipsync_addon.batch.plan import plan, shard_of
from lipsync_addon.blender.process import worker
from lipsync_addon.cli import batch as command
from lipsync_addon.cli import main
from lipsync_addon.cli.batch import bake_parser
from lipsync_addon.cli.options import motion_of
from lipsync_addon.core.files import written_whole
from lipsync_addon.core.messages import LipSyncError

HEADER = "blend,source,object,output"


@pytest.fixture
def folder(tmp_path):
    """A file with Ann and Bob, and a second of each of three visemes."""
    new_file()
    for name in ("Ann", "Bob"):
        mesh(name, OCULUS, add(f"{name} root"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), copy=True)
    for viseme in ("aa", "PP", "oh"):
        (tmp_path / f"{viseme}.csv").write_text(f"time,{viseme},unknown\n0,1,0\n1,1,1\n")
    return tmp_path.resolve()


def write_jobs(folder, *rows, header=HEADER):
    (folder / "jobs.csv").write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    return folder / "jobs.csv"


def batch(folder, *options):
    code = main(["batch", str(folder / "jobs.csv"), "--report", str(folder / "report.json"), *options])
    return code, json.loads((folder / "report.json").read_text())["jobs"]


def statuses(folder, *options):
    return [job["status"] for job in batch(folder, *options)[1]]


def shown(path, frame=12):
    """What each face shows on a frame."""
    bpy.ops.wm.open_mainfile(filepath=str(path))
    bpy.context.scene.frame_set(frame)
    faces = (bpy.data.objects[name] for name in ("Ann", "Bob"))
    return {face.name: name[7:] for face in faces for name in OCULUS[1:] if key(face, name).value > 0.9}


def jobs_in(path):
    return read_jobs(path, bake_parser(), None)[0]


def test_jaw_and_lips_are_columns(folder):
    (job,) = jobs_in(write_jobs(folder, "in.blend,aa.csv,Ann,1.blend,1.4,0.6", header=HEADER + ",Jaw,Lips"))
    motion = motion_of(bake_parser().parse_args(job.arguments))
    assert (motion.jaw, motion.lips) == (1.4, 0.6)


def test_bad_jobs_neither_stop_nor_touch_the_good_ones(folder, capsys):
    write_jobs(
        folder,
        "in.blend,aa.csv,Ann,out/1.blend",
        "in.blend,missing.csv,Ann,out/2.blend",
        "in.blend,aa.csv,Cy,out/3.blend",
        "aa.csv,aa.csv,Ann,out/4.blend",
        "in.blend,oh.csv,Ann,out/1.blend",
        "in.blend,oh.csv,Ann,",
        "in.blend,PP.csv,Bob,out/7.blend,,25",
        header=HEADER + ",remark,start",
    )
    before = (folder / "in.blend").read_bytes()
    code, jobs = batch(folder, "--jobs", "2")
    assert (code, [job["status"] for job in jobs]) == (1, ["done", *["failed"] * 5, "done"])
    for job, cause in zip(jobs[1:6], ["missing.csv", "'Cy'", "not a .blend", "Row 2 also", "--output"], strict=True):
        assert cause in job["cause"]
    assert (jobs[0]["row"], jobs[0]["unmatched"], jobs[0]["cause"]) == (2, ["unknown"], None)
    assert jobs[6]["frames"] == [frame + 24 for frame in jobs[0]["frames"]]
    said = capsys.readouterr()
    assert "[7/7]" in said.out
    assert "remark" in said.out
    assert len(said.err.splitlines()) == 5
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["1.blend", "7.blend"]
    assert shown(folder / "out/1.blend") == {"Ann": "aa"}
    assert (shown(folder / "out/7.blend"), shown(folder / "out/7.blend", 36)) == ({}, {"Bob": "PP"})
    assert (folder / "in.blend").read_bytes() == before


def test_a_second_run_bakes_only_what_changed(folder):
    rows = [f"in.blend,{name}.csv,Ann,{index}.blend" for index, name in enumerate(["aa", "PP", "oh", "oh", "oh"])]
    write_jobs(folder, *rows)
    _, first = batch(folder)
    os.utime(folder / "aa.csv", (0, 0))
    code, second = batch(folder)
    assert (code, {job["status"] for job in second}) == (0, {"skipped"})
    assert [job["frames"] for job in second] == [job["frames"] for job in first]

    (folder / "PP.csv").write_text("time,FF\n0,1\n1,1\n")
    (folder / "2.blend").unlink()
    os.utime(folder / "3.blend", (0, 0))
    write_jobs(folder, *rows[:4], rows[4].replace("Ann", "Bob"))
    assert statuses(folder) == ["skipped", "done", "done", "skipped", "done"]
    assert shown(folder / "1.blend") == {"Ann": "FF"}
    assert statuses(folder, "--force", "--shard", "1/5") == ["done"]


def edit_by_hand(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    add("Prop")
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path.read_bytes()


def test_an_output_that_was_edited_is_left_and_named_unless_forced(folder, capsys):
    write_jobs(folder, "in.blend,aa.csv,Ann,a.blend")
    batch(folder)
    edited = edit_by_hand(folder / "a.blend")
    assert statuses(folder) == ["failed"]
    assert "a.blend was changed after it was baked: --force" in capsys.readouterr().err
    write_jobs(folder, "in.blend,oh.csv,Ann,a.blend")
    assert (statuses(folder), (folder / "a.blend").read_bytes()) == (["failed"], edited)
    assert (statuses(folder, "--force"), shown(folder / "a.blend")) == (["done"], {"Ann": "oh"})


def test_with_the_report_in_a_new_folder_only_untouched_outputs_are_replaced(folder, capsys):
    rows = ["in.blend,aa.csv,Ann,a.blend", "in.blend,aa.csv,Ann,b.blend", "b.blend,PP.csv,Bob,b.blend"]
    write_jobs(folder, *rows)
    batch(folder)
    edited = edit_by_hand(folder / "a.blend")
    write_jobs(folder, *(row.replace("aa.csv", "oh.csv") for row in rows))
    again = ["batch", str(folder / "jobs.csv"), "--report", str(folder / "new/report.json")]
    assert (main(again), (folder / "a.blend").read_bytes()) == (1, edited)
    (line,) = capsys.readouterr().err.splitlines()
    assert "a.blend was changed or not made by a batch: --force" in line
    assert shown(folder / "b.blend") == {"Ann": "oh", "Bob": "PP"}
    assert (main([*again, "--force"]), shown(folder / "a.blend")) == (0, {"Ann": "oh"})


def test_a_copied_output_is_known_by_the_record(folder):
    write_jobs(folder, "in.blend,aa.csv,Ann,a.blend")
    batch(folder)
    os.utime(folder / "a.blend", (0, 0))
    write_jobs(folder, "in.blend,oh.csv,Ann,a.blend")
    assert statuses(folder) == ["done"]


def test_a_row_in_place_runs_again_and_keeps_the_edits(folder):
    write_jobs(folder, "in.blend,aa.csv,Ann,in.blend,1", header=HEADER + ",start")
    batch(folder)
    edit_by_hand(folder / "in.blend")
    write_jobs(folder, "in.blend,aa.csv,Ann,in.blend,101", header=HEADER + ",start")
    assert (statuses(folder), statuses(folder)) == (["done"], ["skipped"])
    assert shown(folder / "in.blend", 112) == {"Ann": "aa"}
    assert shown(folder / "in.blend") == {}
    assert "Prop" in bpy.data.objects
    write_jobs(folder, "other.blend,aa.csv,Ann,in.blend")
    assert "--force" in batch(folder)[1][0]["cause"]


def test_a_rows_line_keeps_its_id_and_shares_it_with_no_other_of_that_sound(tmp_path):
    def ids(folder, *rows):
        folder.mkdir(exist_ok=True)
        return [job.line_id for job in jobs_in(write_jobs(folder, *rows, header=HEADER + ",start"))]

    rows = ["a.blend,aa.csv,Ann,a.blend,1", "a.blend,aa.csv,Ann,a.blend,50", "a.blend,aa.csv,Ann,b.blend,99"]
    before = ids(tmp_path, *rows)
    assert len(set(before)) == 3
    assert ids(tmp_path / "moved", "a.blend,aa.csv,Bob,a.blend,1", *(row + "0" for row in rows))[1:] == before


def test_the_batch_goes_on_while_a_viewer_holds_the_report(folder, monkeypatch, capsys):
    replace = Path.replace

    def as_on_windows(source, target):
        if target.name == "report.json":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    write_jobs(folder, "in.blend,aa.csv,Ann,a.blend", "in.blend,oh.csv,Ann,b.blend")
    (folder / "report.json").write_text('{"jobs": []}')
    with monkeypatch.context() as patch, (folder / "report.json").open():
        if sys.platform != "win32":
            patch.setattr(Path, "replace", as_on_windows)
        patch.setattr(command, "_SECONDS_BETWEEN_REPORTS", 0)
        assert batch(folder) == (1, [])
    (line,) = capsys.readouterr().err.splitlines()
    assert "report.json: Access" in line
    assert statuses(folder) == ["skipped"] * 2


@pytest.mark.parametrize("output", ["//no-server/share/out.blend", r"\\no-server\share\out.blend", r"Q:\shots\a.blend"])
def test_an_output_on_a_share_or_drive_that_is_not_here_fails(tmp_path, monkeypatch, output):
    exists = os.path.exists
    monkeypatch.setattr(os.path, "exists", lambda path: "no-server" not in str(path) and exists(path))
    (job,) = jobs_in(write_jobs(tmp_path, f"in.blend,aa.csv,Ann,{output}"))
    assert "Cannot reach" in str(job.fault)


def test_two_slashes_begin_a_share_that_is_here_or_a_path_from_the_jobs_file(tmp_path):
    (tmp_path / "shots").mkdir()
    outputs = {"//shots/1/a.blend": "shots/1/a.blend", "//b/a.blend": "b/a.blend"}
    if not tmp_path.drive:  # there, //folder is a local one that can stand for a share
        outputs[f"/{tmp_path}/new/a.blend"] = "new/a.blend"
    jobs = jobs_in(write_jobs(tmp_path, *(f"in.blend,aa.csv,Ann,{output}" for output in outputs)))
    assert [job.output for job in jobs] == [tmp_path.resolve() / path for path in outputs.values()]


@pytest.mark.program
def test_a_stopped_run_reports_and_leaves_no_file_behind_and_used_no_thread(folder, monkeypatch):
    threads, show = set(), command._show

    def stop_after_two(file, job, result, progress):
        threads.update(threading.enumerate())
        show(file, job, result, progress)
        if progress == "[2/9]":
            signal.raise_signal(signal.SIGTERM)

    (folder / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "temporary"))
    monkeypatch.setattr(command, "_show", stop_after_two)
    write_jobs(folder, *(f"in.blend,aa.csv,Ann,out/{index}.blend" for index in range(9)))
    code, jobs = batch(folder, "--jobs", "2")
    assert (code, sorted(job["status"] for job in jobs)) == (130, ["done"] * 2 + ["pending"] * 7)
    assert threads == set(threading.enumerate())
    assert [*folder.glob("temporary/*"), *folder.glob("out/.*")] == []


def test_a_changed_library_counts_as_a_change(folder):
    new_file()
    mesh("Ann", OCULUS)
    with bpy.data.libraries.load(str(folder / "in.blend"), link=True) as (_, linked):
        linked.objects = ["Bob"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"), copy=True)
    write_jobs(folder, "shot.blend,aa.csv,Ann,out.blend")
    assert (statuses(folder), statuses(folder)) == (["done"], ["skipped"])
    bpy.ops.wm.open_mainfile(filepath=str(folder / "in.blend"))
    add("New")
    bpy.ops.wm.save_mainfile()
    assert statuses(folder) == ["done"]


def test_rows_build_on_each_other_in_order_and_never_on_a_failure(folder):
    rows = ["in.blend,aa.csv,Ann,a.blend", "a.blend,PP.csv,Bob,a.blend", "a.blend,oh.csv,Ann,b.blend"]
    write_jobs(folder, *rows)
    assert statuses(folder, "--jobs", "2") == ["done"] * 3
    assert shown(folder / "a.blend") == {"Ann": "aa", "Bob": "PP"}
    assert shown(folder / "b.blend") == {"Ann": "oh", "Bob": "PP"}
    assert statuses(folder) == ["skipped"] * 3
    write_jobs(folder, "in.blend,,Ann,a.blend", *rows[1:])
    assert ["row 2, which failed" in job["cause"] for job in batch(folder)[1]] == [False, True, True]


@pytest.mark.program
def test_a_crash_fails_only_its_job(folder, monkeypatch):
    begin, calls = worker.Worker.begin, []

    def crash_on_the_second_job(self, work):
        calls.append(work)
        if len(calls) == 3:  # the first call is the start
            self.process.kill()
        begin(self, work)

    monkeypatch.setattr(worker.Worker, "begin", crash_on_the_second_job)
    write_jobs(folder, *(f"in.blend,aa.csv,Ann,{index}.blend" for index in range(3)))
    code, jobs = batch(folder)
    assert (code, [job["status"] for job in jobs]) == (1, ["done", "failed", "done"])
    assert "crashed" in jobs[1]["cause"]
    assert "--timeout" in batch(folder, "--timeout", "0.001")[1][1]["cause"]


@pytest.mark.program
def test_a_killed_run_resumes_and_leaves_no_partial_file(folder):
    jobs = write_jobs(folder, *(f"in.blend,aa.csv,Ann,out/{index}.blend" for index in range(12)))
    script = Path(command.__file__).parents[1] / "__main__.py"
    start = [bpy.app.binary_path, "-b", "--factory-startup", "--python"]
    arguments = [*start, script, "--", "batch", jobs, "--report", folder / "report.json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as run:
        next(line for line in run.stdout if line.startswith("[2/12]"))
        run.kill()
    cut_off = written_whole(folder / "out/11.blend")
    cut_off.__enter__().write_bytes(b"BLEN")
    after = statuses(folder)
    assert (after[:2], after[-1]) == (["skipped"] * 2, "done")
    assert {path.name for path in (folder / "out").iterdir()} == {f"{index}.blend" for index in range(12)}


def test_jobs_run_in_this_process_where_no_other_can_start(folder, monkeypatch):
    monkeypatch.setattr(worker, "_command", lambda _: [str(folder / "no such program")])
    write_jobs(folder, "in.blend,aa.csv,Ann,a.blend", "in.blend,no.csv,Ann,b.blend", "a.blend,PP.csv,Bob,c.blend")
    assert (statuses(folder), statuses(folder)) == (["done", "failed", "done"], ["skipped", "failed", "skipped"])
    assert shown(folder / "c.blend") == {"Ann": "aa", "Bob": "PP"}


def test_shards_split_the_list_and_keep_dependent_rows_together(tmp_path):
    rows = [f"in.blend,aa.csv,Ann,{index}.blend" for index in range(7)] + ["1.blend,aa.csv,Bob,more.blend"]
    outputs = plan(jobs_in(write_jobs(tmp_path, *rows)))
    shards = [[job.row for output in shard_of(outputs, index, 3) for job in output.jobs] for index in (1, 2, 3)]
    assert shards == [[2, 5, 8], [3, 6, 9], [4, 7]]


def test_no_row_overwrites_what_another_reads(tmp_path):
    outputs = plan(jobs_in(write_jobs(tmp_path, "in.blend,aa.csv,Ann,a.blend", "in.blend,aa.csv,Bob,./in.blend")))
    assert "which row 2 reads" in str(outputs[1].jobs[0].fault)


def test_a_jobs_file_as_a_spreadsheet_saves_it_equals_the_clean_one(tmp_path):
    header = HEADER + ",morph-time,finish-morphs,nla,algorithm,preset"
    clean = jobs_in(write_jobs(tmp_path, "in.blend,声/a b.wav,-Ann,o.blend,62.5,1,,duration,p.json", header=header))
    saved = (
        "Episode 1;;\r\n\r\n Blend ;Output;Object;Source;Morph time (ms);Finish_Morphs;NLA;Algorithm;Preset;\r\n"
        ';;;;\r\n# in.blend;off.blend\r\n//in.blend; o.blend ;-Ann;"声\\a b.wav";62,5;TRUE;no;Duration;p.json;\r\n'
    )
    for encoding in ("utf-8-sig", "utf-16", "cp932"):
        (tmp_path / "saved.csv").write_bytes(saved.encode(encoding))
        assert [job.arguments for job in jobs_in(tmp_path / "saved.csv")] == [clean[0].arguments]
    options = bake_parser().parse_args(clean[0].arguments)
    assert (Path(options.source), options.object) == (tmp_path.resolve() / "声/a b.wav", "-Ann")
    assert (options.morph_time, options.finish_morphs, options.nla) == (62.5, True, False)
    assert options.preset == str(tmp_path.resolve() / "p.json")


@pytest.mark.parametrize(
    ("header", "cause"),
    [("a,b", "needs a header"), (HEADER, "no jobs"), (HEADER + ",algoritm", "'algorithm'"), (HEADER + ",Blend", "two")],
)
def test_a_bad_jobs_file_is_refused_whole(tmp_path, header, cause):
    with pytest.raises(LipSyncError, match=cause):
        jobs_in(write_jobs(tmp_path, header=header))


@pytest.mark.parametrize(("cells", "cause"), [('"1,200",', "ambiguous"), ("soon,", "--start"), (",maybe", "yes or no")])
def test_a_doubtful_cell_fails_its_row(tmp_path, cells, cause):
    (job,) = jobs_in(write_jobs(tmp_path, f"in.blend,aa.csv,Ann,a.blend,{cells}", header=HEADER + ",start,nla"))
    assert cause in str(job.fault)


def test_wrong_usage(tmp_path):
    jobs = str(write_jobs(tmp_path, "in.blend,aa.csv,Ann,a.blend"))
    report = ["--report", str(tmp_path / "report.json")]
    for options in ([], ["--report", jobs], [*report, "--shard", "0/2"], [*report, "--jobs", "0"]):
        assert main(["batch", jobs, *options]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["jobs.csv"]
