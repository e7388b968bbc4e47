"""Shares slow work among several Blenders, since an add-on may start no thread."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.steps import tell_progress
from ...speech.hearing import Progress, one_by_one
from .worker import StartError, Worker

SECONDS_A_WORKER = 60  # of sound: less is heard before another Blender has started
MOST_WORKERS = 4  # each takes memory


def cores() -> int:
    """Those that this process may use. A batch's workers, and the pool's own, are given one."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, MOST_WORKERS, int(limit) if limit.isdecimal() else allowed)


def spread(
    work: Callable[[Any], Any], jobs: Sequence[Any], seconds: Sequence[float], progress: Progress
) -> Iterator[Any]:
    """What `work` returns for each job, in order. `seconds` is how much sound each holds."""
    count = min(cores(), len(jobs), int(sum(seconds) // SECONDS_A_WORKER))
    if count < 2:
        yield from one_by_one(work, jobs, seconds, progress)
        return
    middles = np.cumsum(seconds) - np.divide(seconds, 2)
    shares = [slice(*ends) for ends in pairwise(np.searchsorted(middles, np.linspace(0, sum(seconds), count + 1)))]
    shares[-1] = slice(shares[-1].start, None)
    try:
        yield from _in_workers([partial(_do, work, jobs[share], seconds[share]) for share in shares], progress)
    except StartError:
        yield from one_by_one(work, jobs, seconds, progress)


def _in_workers(shares: Sequence[Callable[[], list[Any]]], progress: Callable[[float], None]) -> list[Any]:
    with ExitStack() as running:
        workers = [running.enter_context(closing(Worker(share, one_core=True))) for share in shares]
        results: dict[Worker, list[Any]] = {}
        while len(results) < len(workers):
            time.sleep(0.05)
            for worker in workers:
                if worker not in results and worker.is_done:
                    results[worker] = worker.result()
                    worker.close()
            progress(sum(100 if worker in results else worker.percent for worker in workers) / 100 / len(workers))
    return [result for worker in workers for result in results[worker]]


def _do(work: Callable[[Any], Any], jobs: Sequence[Any], seconds: Sequence[float]) -> list[Any]:
    return list(one_by_one(work, jobs, seconds, tell_progress))
