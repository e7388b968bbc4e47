"""How far the vowel of "the", "a" and "of" opens the lips, beside the same vowel in a longer word of one syllable.

python3 tools/launcher.py benchmarks/stress.py SOUND...
"""

import sys
from dataclasses import replace

import numpy as np

from lipsync_addon import api
from lipsync_addon.core.mouth.movements import lips_of
from lipsync_addon.playback.natural.beats import LEAD
from lipsync_addon.playback.natural.word_stress import WEAK_WORDS
from lipsync_addon.speech.text.english import look_up

FPS = 25
VOWELS = set("aeiou")


def widest(take: api.Take, words: list[api.Word]) -> list[float]:
    frames = api.play(take, fps=FPS)
    gap, times = lips_of(frames.mouth.movements)[0], np.arange(frames.first, frames.last + 1) / FPS + LEAD
    return [np.interp(np.linspace(word.start, word.end, 20), times, gap).max() for word in words]


def is_strong(text: str) -> bool:
    vowels = [phone for way in look_up(text)[:1] for phone in way if phone[0] in VOWELS]
    return vowels == ["ah"] and text not in WEAK_WORDS


def main() -> None:
    takes = [api.analyse(sound) for sound in sys.argv[1:]]
    for label, change in (("With the words", {}), ("Without them", {"words": ()})):
        weak, strong = (
            [
                gap
                for take in takes
                for gap in widest(replace(take, **change), [w for w in take.words if chosen(w.text)])
            ]
            for chosen in ({"the", "a", "of"}.__contains__, is_strong)
        )
        print(f"{label}: {np.mean(weak) / np.mean(strong):.2f}, of {len(weak)} and {len(strong)} words")


if __name__ == "__main__":
    main()
