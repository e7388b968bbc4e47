"""Runs the planned jobs on several workers, by turns: Blender does not support Python's threads."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..blender.process.worker import CrashError, StartError, Worker
from ..core.messages import LipSyncError, Message
from .jobs import Job
from .journal import Journal, digests
from .plan import Output
from .report import FAILED, Result

_SECONDS_BETWEEN_TURNS = 0.004
_SECONDS_TO_START = 600
_JOBS_PER_WORKER = 500  # Blender keeps a little of every file that it opens

Bake = Callable[[Job], tuple[Result, list[Path]]]  # gives the result, and the inputs that the row does not name
_Turns = Iterator[tuple[Job, Result] | None]  # None while it waits


class _Baker:
    """Bakes one job at a time in a worker, which is replaced when it crashes, hangs or has grown old."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self.jobs = timeout, 0
        self.worker: Worker | None = None

    def start(self) -> Generator[None, None, None]:
        """What this raises stops the batch, since no job can run."""
        if self.worker and self.jobs < _JOBS_PER_WORKER and self.worker.process.poll() is None:
            return
        self.close()
        self.worker, self.jobs = Worker(_load_blender, one_core=True, with_add_ons=True), 0
        try:
            yield from self._result(self.worker, _SECONDS_TO_START)
        except LipSyncError as error:
            self.close()
            kind = StartError if isinstance(error, StartError) else LipSyncError
            raise kind("Cannot start a second Blender: {cause}", cause=error) from None

    def run(self, work: Callable[[], Any]) -> Generator[None, None, Any]:
        if not self.worker:
            return work()
        self.jobs += 1
        self.worker.begin(work)
        return (yield from self._result(self.worker, self.timeout))

    def close(self) -> None:
        if worker := self.worker:
            self.worker = None
            worker.close()

    def _result(self, worker: Worker, seconds: float) -> Generator[None, None, Any]:
        deadline = time.monotonic() + seconds
        while not worker.is_done:
            if time.monotonic() > deadline:
                self.close()
                raise LipSyncError("Stopped after {seconds} s (--timeout)", seconds=f"{seconds:g}")
            yield
        try:
            return worker.result()
        except CrashError:
            self.close()
            raise LipSyncError("Blender crashed or was killed (exit code {code})", code=worker.process.poll()) from None


def _load_blender() -> None:
    try:
        import_module("bpy")
    except ImportError:
        raise LipSyncError("install the bpy wheel, or use blender --command") from None


class Runner:
    def __init__(self, bake: Bake, journal_folder: Path, force: bool) -> None:
        self.bake, self.journal_folder, self.force = bake, journal_folder, force
        self.made: dict[Output, bool] = {}  # whether the file is as its rows say
        self.has_workers = True

    def run(self, outputs: Sequence[Output], count: int, timeout: float) -> Generator[tuple[Job, Result], None, None]:
        """Each job with its result, as they finish. Closing the iterator stops the workers."""
        bakers, waiting = [_Baker(timeout) for _ in range(count)], deque(outputs)
        shifts = [self._work_through(waiting, baker) for baker in bakers]
        try:
            while shifts:
                for shift in list(shifts):
                    for finished in shift:
                        if not finished:
                            break
                        yield finished
                    else:
                        shifts.remove(shift)
                time.sleep(_SECONDS_BETWEEN_TURNS)
        finally:
            for baker in bakers:
                baker.close()

    def _work_through(self, waiting: deque[Output], baker: _Baker) -> _Turns:
        while waiting:
            output = waiting.popleft()
            while output.made_from and output.made_from not in self.made:
                yield None
            yield from self._make(output, baker)
        baker.close()

    def _make(self, output: Output, baker: _Baker) -> _Turns:
        """A file left by an earlier run is never built on by mistake, nor overwritten once someone has changed it."""
        source = output.made_from
        failed_row = source.jobs[0].row if source and not self.made[source] else None
        runnable = [job for job in output.jobs if not job.fault]
        journal = Journal(self.journal_folder, runnable[0].output if runnable else Path())
        standing = {} if self.force or failed_row else journal.resume(runnable)
        for job in output.jobs:
            if job.fault or failed_row:
                cause = job.fault or Message("Its blend is made by row {row}, which failed", row=failed_row)
                result = Result(FAILED, str(cause))
            elif job.row in standing:
                result = standing[job.row]
            elif reason := None if self.force or job.is_in_place else journal.why_spared():
                result = Result(FAILED, str(reason))
            else:
                yield from self._start(baker)
                result = yield from self._bake(job, journal, baker)
            if result.status == FAILED and not job.is_in_place:
                failed_row = failed_row or job.row
            yield job, result
        self.made[output] = failed_row is None

    def _bake(self, job: Job, journal: Journal, baker: _Baker) -> Generator[None, None, Result]:
        inputs = digests(job.inputs)  # taken first, so that a file that changes during the bake is not trusted
        started = time.monotonic()
        try:
            result: Result
            result, further_inputs = yield from baker.run(partial(self.bake, job))
            journal.record(job, digests(further_inputs) | inputs, result)
        except LipSyncError as error:
            result = Result(FAILED, str(error))
        return replace(result, seconds=round(time.monotonic() - started, 3))

    def _start(self, baker: _Baker) -> Generator[None, None, None]:
        try:
            yield from baker.start() if self.has_workers else ()
        except StartError:
            self.has_workers = False
            print(Message("No second Blender can be started here, so jobs run one at a time, with no --timeout"))
