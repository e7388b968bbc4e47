"""Runs work in forked processes, which share the corpus.

A process that has run PyTorch's threads cannot be forked. So the first process leaves all of PyTorch's work to others.
"""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch.utils.data import DataLoader, Dataset

from training import checkpoints

Result = TypeVar("Result")


class _Jobs(Dataset[Result]):
    def __init__(self, work: Callable[[int], Result]) -> None:
        self.work = work

    def __getitem__(self, number: int) -> Result:
        return self.work(number)


def side_by_side(work: Callable[[int], Result], numbers: Sequence[int]) -> Iterator[Result]:
    """In a process for each of PyTorch's threads."""
    workers = torch.get_num_threads()
    return iter(DataLoader(_Jobs(work), None, sampler=numbers, num_workers=workers, collate_fn=lambda result: result))


def once_apart(path: Path, make: Callable[[], Result]) -> Result:
    """As `checkpoints.once`, in one process with all the threads."""
    process = multiprocessing.get_context("fork").Process(target=checkpoints.once, args=(path, make))
    process.start()
    process.join()
    result: Result = checkpoints.load(path)
    return result
