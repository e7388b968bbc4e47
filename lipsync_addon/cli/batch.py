"""`batch`: a bake for each row of a jobs file."""

import argparse
import re
import signal
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ..batch.jobs import Job, read_jobs
from ..batch.plan import plan, shard_of
from ..batch.report import DONE, FAILED, SKIPPED, Result, write_report
from ..batch.runner import Runner
from ..core.files import may_hold_work, name_key, remove_partials
from ..core.messages import LipSyncError, Message
from ..mapping.library import preset_files
from . import bake
from .blend import blender, save_blend
from .options import Parser, UsageError, complain, open_file

_MAX_WORKERS = 256
_SECONDS_BETWEEN_REPORTS = 5

SUMMARY = "bake each row of a jobs file, skipping those that are finished and unchanged"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="JOBS.csv", help="a column for each option of bake")
    parser.add_argument("--report", required=True, type=Path, metavar="REPORT.json", help="gets each job's result")
    parser.add_argument("--jobs", type=workers, default=1, metavar="N", help="how many to bake at once (1)")
    parser.add_argument("--shard", type=shard, default=(1, 1), metavar="I/N", help="only part I of N, from 1")
    parser.add_argument("--timeout", type=seconds, default=3600, metavar="SECONDS", help="fail a longer job (3600)")
    parser.add_argument("--force", action="store_true", help="bake finished jobs again, and overwrite edited outputs")


def workers(text: str) -> int:
    if not 1 <= int(text) <= _MAX_WORKERS:
        raise argparse.ArgumentTypeError(f"must be from 1 to {_MAX_WORKERS}")
    return int(text)


def shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("must be I/N with I from 1 to N, such as 2/8")
    return int(match[1]), int(match[2])


def seconds(text: str) -> float:
    if not 0 < float(text) <= 1e6:
        raise ValueError(text)
    return float(text)


def bake_parser() -> Parser:
    parser = Parser(prog="bake")
    bake.add_job_arguments(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    blend = open_file()
    listed, notes = read_jobs(options.file, bake_parser(), blend.resolve() if blend else None)
    report = options.report.resolve()
    named = (options.file.resolve(), *(path for job in listed for path in job.files.values()))
    if name_key(report) in map(name_key, named):
        raise UsageError("The report would overwrite {file}", file=options.report)
    for note in notes:
        print(note)
    outputs = shard_of(plan(listed), *options.shard)
    jobs = sorted((job for output in outputs for job in output.jobs), key=lambda job: job.row)
    results: dict[int, Result] = {}

    def update_report() -> None:
        # On Windows a viewer can keep the file from being replaced. The last write says so.
        with suppress(LipSyncError):
            write_report(report, jobs, results)

    if report.is_file():
        update_report()
    else:
        write_report(report, jobs, results)
    started = reported = time.monotonic()
    files = [job.output for job in jobs if not job.fault]
    remove_partials(files)
    finishing = Runner(partial(_bake, options.force), report.parent, options.force).run(
        outputs, options.jobs, options.timeout
    )
    try:
        with _interruptible():
            for job, result in finishing:
                results[job.row] = result
                _show(options.file, job, result, f"[{len(results)}/{len(jobs)}]")
                # Less often for a long list, whose report takes longer to write.
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS * max(1, len(jobs) / 2000):
                    update_report()
                    reported = time.monotonic()
    except BaseException:
        update_report()
        raise
    finally:
        finishing.close()
        remove_partials(files)
    counts = Counter(result.status for result in results.values())
    elapsed = time.monotonic() - started
    print(
        f"{counts[DONE]} done, {counts[SKIPPED]} skipped, {counts[FAILED]} failed in {elapsed:.1f} s: {options.report}"
    )
    write_report(report, jobs, results)
    return int(counts[FAILED] > 0)


def _show(file: Path, job: Job, result: Result, progress: str) -> None:
    print(progress, result.status, job.files.get("output", ""), flush=True)
    if result.status == FAILED:
        place = Message("row {row}", row=job.row)
        complain(Message("{file}, {place}: {cause}", file=file.name, place=place, cause=result.cause))


@contextmanager
def _interruptible() -> Iterator[None]:
    """Blender keeps Ctrl+C for itself, and a render farm stops a task with SIGTERM, or on Windows SIGBREAK."""
    numbers = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGBREAK")]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def _bake(force: bool, job: Job) -> tuple[Result, list[Path]]:
    options = bake_parser().parse_args(job.arguments)
    try:
        baked = bake.bake_file(options, job.line_id)
        if bake.is_export(options):
            baked.notes += bake.export_file(options, force)[1:]
        else:
            # Rows that add to an earlier row's output leave it the batch's own.
            save_blend(job.output, is_generated=not (job.is_in_place and may_hold_work(job.output)))
    except LipSyncError:
        raise
    except Exception as error:  # a fault of ours or Blender's must not stop the other jobs either
        raise LipSyncError("Unexpected error: {cause}", cause=repr(error)) from None
    frames = list(baked.frames) if baked.frames else None
    result = Result(DONE, None, frames, list(baked.unmatched), list(dict.fromkeys(map(str, baked.notes))))
    return result, list(_unlisted_inputs(options))


def _unlisted_inputs(options: argparse.Namespace) -> Iterator[Path]:
    """The files that shaped the bake although its row does not name them."""
    from ..blender.rig.edit.store import preset_folder
    from ..blender.scene.sources import absolute

    data = blender().data
    for linked in (*data.libraries, *(() if options.source else data.sounds)):
        yield absolute(linked.filepath, linked.library).resolve()
    yield from preset_files(preset_folder())
