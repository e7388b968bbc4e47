"""The viseme CSV: CRI's columns in CRI's order, then any others that the take has."""

import csv
from io import BytesIO, StringIO

import numpy as np

from ...core.timeline import Take
from ...core.visemes import SHAPES, SILENCE, SILENT_DB, TONGUE_UP, VOLUME

COLUMNS = (*SHAPES, VOLUME, TONGUE_UP)


def encode(take: Take, fps: float) -> bytes:
    assert take.curves is not None
    times, channels = take.curves.times, take.curves.channels
    names = [*COLUMNS, *(name for name in channels if name not in (*COLUMNS, SILENCE))]
    # The apostrophe keeps a spreadsheet from running a name as a formula.
    header = [f"'{name}" if name.startswith(("=", "+", "-", "@")) else name for name in names]
    line, rows = StringIO(), BytesIO()
    csv.writer(line, lineterminator="\n").writerow(["time", *header])
    columns = [channels.get(name, np.full(len(times), SILENT_DB if name == VOLUME else 0.0)) for name in names]
    np.savetxt(rows, np.column_stack([times, *columns]).round(4) + 0.0, fmt="%.4f", delimiter=",")  # + 0.0: no "-0"
    return line.getvalue().encode() + rows.getvalue()
