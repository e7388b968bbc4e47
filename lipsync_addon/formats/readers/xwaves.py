"""Labels of xwaves, Festival and EMU: a header up to `#`, then each phone's end time, a colour and its name."""

import re
from itertools import pairwise

from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document, lines, plain, to_seconds
from ..parsing.segments import Segment, to_take
from ..parsing.table import is_comment, timed_cells

_ALPHABETS = (phones.arpabet, phones.japanese, phones.ipa, phones.visemes, phones.sampa)
_END_OF_HEADER = re.compile(r'(?m)^[ \t"]*+#[ \t",;]*+$')
_COLOUR = re.compile(r"-?[0-9]{1,3}")


def _has_colours(document: Document, headed: bool) -> bool:
    """Whether the second column is a colour. Other lists of labels have an end time there."""
    rows = [cells for line in lines(document.head) if len(cells := timed_cells(line)) > 2]
    marks = [(to_seconds(cells[0]) or 0.0, int(cells[1])) for cells in rows if _COLOUR.fullmatch(cells[1])]
    if 2 * len(marks) <= len(rows):
        return False
    if not headed:
        return len({time for time, _ in marks}) > 2 and len({colour for _, colour in marks}) == 1
    return len(marks) == 1 or not all(start <= end <= after for (start, end), (after, _) in pairwise(sorted(marks)))


def read(document: Document) -> Take | None:
    headed = _END_OF_HEADER.search(document.head) is not None
    if not _has_colours(document, headed):
        return None
    marks = []
    in_header = headed
    for row, line in enumerate(lines(document.text), 1):
        if in_header:
            in_header = not _END_OF_HEADER.match(line)
        elif plain(line).strip('\t ,;"') and not is_comment(line):
            cells = timed_cells(line) or line.split()
            end = document.seconds(cells[0], row, "end")
            if len(cells) < 2 or (len(cells) == 2 and not line.endswith("\n")):
                raise document.cut_short(row)
            document.number(cells[1], row, "color")
            label = cells[2].partition(";")[0] if len(cells) > 2 else ""  # more fields may follow
            marks.append((end, "h" if label == "H" else label, row))  # EMU's aspiration, not SAMPA's ɥ
    marks.sort(key=lambda mark: mark[0])
    starts = [0.0, *(end for end, _, _ in marks)]
    return to_take(document, (Segment(start, *mark) for start, mark in zip(starts, marks, strict=False)), _ALPHABETS)
