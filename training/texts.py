"""Japanese sentences for the synthesisers to read."""

import gettext
import re
from pathlib import Path


def written(debian: Path) -> list[str]:
    """Dialogue and narration from the translation of a game."""
    found = set()
    for path in debian.glob("usr/share/games/wesnoth/*/locale/ja/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            for text in gettext.GNUTranslations(file)._catalog.values():
                found.update(re.findall("(?:^|(?<=[。！？\n]))[ぁ-んァ-ヶー一-龥、]{12,60}[。！？]", text))
    return sorted(found)


def as_said(text: str) -> str:
    """In katakana."""
    import pyopenjtalk

    return "".join(word["pron"] for word in pyopenjtalk.run_frontend(text)).replace("ヲ", "オ")
