"""Remembers what each output was made from, so that a second run can skip it, and spare it if it was edited."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..core.files import file_digest, may_hold_work, name_key, written_whole
from ..core.messages import LipSyncError, Message
from .jobs import Job
from .report import SKIPPED, Result

FOLDER = ".lipsync-batch"
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, LipSyncError)  # never written, or damaged


def digests(paths: Iterable[Path]) -> dict[str, str | None]:
    """None stands for a file that is missing, so that its arrival counts as a change."""
    found: dict[str, str | None] = {}
    for path in paths:
        found[str(path)] = None
        with suppress(LipSyncError):
            found[str(path)] = file_digest(path)
    return found


class Journal:
    """The finished jobs of one output. Each output has a file of its own, so that shards never write the same one."""

    def __init__(self, folder: Path, output: Path) -> None:
        self.output = output
        self.path = folder / FOLDER / f"{hashlib.sha1(bytes(output)).hexdigest()}.json"
        self.steps: list[dict[str, Any]] = []

    def resume(self, jobs: Sequence[Job]) -> dict[int, Result]:
        """By row, the results that still stand. Unless all that went into the output is unchanged, none do."""
        try:
            record = json.loads(self.path.read_bytes())
            steps = record["steps"]
            if not self._is_as_recorded(record) or len(steps) > len(jobs):
                return {}
            results = {}
            for step, job in zip(steps, jobs, strict=False):
                if step["arguments"] != list(job.arguments) or step["inputs"] != digests(map(Path, step["inputs"])):
                    return {}
                results[job.row] = replace(Result(**step["result"]), status=SKIPPED, seconds=0.0)
        except _UNREADABLE:
            return {}
        self.steps = steps
        return results

    def why_spared(self) -> Message | None:
        """Why the output must not be overwritten, if it may hold more than a command put in it."""
        if not may_hold_work(self.output):
            return None
        with suppress(*_UNREADABLE):
            record = json.loads(self.path.read_bytes())
            # A file that was first opened in place may have held anyone's work.
            if self._is_as_recorded(record) and not any(step.get("in_place") for step in record["steps"][:1]):
                return None
            return Message("{file} was changed after it was baked: --force overwrites it", file=self.output)
        return Message("{file} was changed or not made by a batch: --force overwrites it", file=self.output)

    def record(self, job: Job, inputs: dict[str, str | None], result: Result) -> None:
        inputs = {path: digest for path, digest in inputs.items() if name_key(Path(path)) != name_key(self.output)}
        self.steps.append(
            {"arguments": job.arguments, "in_place": job.is_in_place, "inputs": inputs, "result": asdict(result)}
        )
        with written_whole(self.path) as partial:
            record = {"output": self._size_and_time(), "digest": file_digest(self.output), "steps": self.steps}
            partial.write_text(json.dumps(record), encoding="utf-8")

    def _is_as_recorded(self, record: dict[str, Any]) -> bool:
        """A copied or synchronised file has another time, and the same content."""
        if record["output"] == self._size_and_time():
            return True
        return "digest" in record and bool(record["digest"] == file_digest(self.output))

    def _size_and_time(self) -> list[int]:
        status = self.output.stat()
        return [status.st_size, status.st_mtime_ns]
