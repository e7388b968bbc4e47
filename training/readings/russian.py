"""Russian stresses, from the dictionary of the Russian voice for Festival."""

import re
from collections import defaultdict
from pathlib import Path

from lipsync_addon.speech.text.russian import STRESSES
from training.readings.packing import write_list

_DICTIONARY = "usr/share/festival/voices/russian/msu_ru_nsh_clunits/dict/msu_ru_nsh_dict.scm"
_ENTRY = re.compile(r'\("([а-я]+)" (\S+) \((\d)\)( fix_yo)?')


def write(root: Path) -> None:
    entries = _ENTRY.findall((root / _DICTIONARY).read_text("utf-8"))
    stresses: dict[str, dict[str, None]] = defaultdict(dict)
    for word, _, stress, yo in sorted(entries, key=lambda entry: "name" in entry[1]):
        if re.search("[оея]", word):  # the other vowels look the same with or without stress
            stresses[word][stress + "ё" * bool(yo)] = None
    # The dictionary sometimes gives a word's ё and its stress in two entries.
    for word, found in stresses.items():
        vowels = re.findall("[аеиоуыэюя]", word)
        wrong = [each for each in found if "ё" in each and vowels[int(each[0]) - 1 : int(each[0])] != ["е"]]
        if wrong and len(found) > len(wrong):
            stresses[word] = {each[0] + "ё": None for each in found if each not in wrong}
    write_list(STRESSES, stresses)
