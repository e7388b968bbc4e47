"""The speeches of a screenplay, in Fountain or as it is printed, and of any text with each name above its speech."""

import re

from .lines import NAME, Line, is_capitalised
from .lyrics import is_head_or_chords

_NOTES = re.compile(r"/\*(?:(?!/\*).)*?\*/|\[\[[^\[\]]*\]\]", re.DOTALL)
_SCENE = re.compile(r"(?m)^[ \t\d*]{0,40}(?:(?i:INT|EXT|EST|I/E)[./]|INT |EXT |FADE IN\b)|^\.[A-Z]{2}|\ATitle:")
_CUE = re.compile(r"(@?)([^\W\d_][^()^!?:,]{0,48}?)(?: ?\([^()]*\))* ?\^?")


def read_screenplay(text: str) -> list[Line]:
    """None for another kind of text."""
    rows = _NOTES.sub("", text).strip().splitlines()
    blocks: list[list[str]] = [[]]
    for row in rows:
        if row.strip():
            blocks[-1].append(row.strip())
        elif blocks[-1] and row != "  ":  # Fountain's blank line within a speech
            blocks.append([])
    if not rows:
        return []
    speeches = [Line("\n".join(block[1:]), name) for block in blocks if block[1:] and (name := _name(block[0]))]
    has_scenes = _SCENE.search(text)
    if has_scenes and 2 * len(speeches) >= sum(bool(_name(row.strip())) for row in rows) > 0:
        return speeches
    # Without scenes, nothing says that a paragraph is action. So all is kept, and the sound decides.
    heads = [block[0] for block in blocks]
    is_regular = len(set(heads)) < len(heads) and all(block[1:] and _name(block[0].upper()) for block in blocks)
    rows = [row for block in blocks for row in block]
    named = {head: head for head in heads if is_regular and is_capitalised(head)}
    names = [named.get(row) or _name(row) for row in rows]
    names = [name if re.fullmatch(NAME, name) and not is_head_or_chords(name) else "" for name in names]
    lines, speaker = [], ""
    for row, name, following in zip(rows, names, [*names[1:], "end"], strict=True):
        speaker = name if name and not following else speaker
        lines.append(Line("" if name and not following else row, speaker))
    is_dialogue = sum(not line.text for line in lines) > 1 and (any(names[:2]) or has_scenes)
    return lines if is_dialogue and not all(row.isupper() for row in rows) else []


def _name(row: str) -> str:
    cue = _CUE.fullmatch(row)
    if not cue or _SCENE.match(row):
        return ""
    return cue[2] if cue[1] or (cue[2].isupper() and not cue[2].endswith((".", "-"))) else ""
