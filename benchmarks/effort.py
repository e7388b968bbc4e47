"""Shows the effort that is heard in folders of clips, as they are and spoiled.

    python3 benchmarks/effort.py FOLDER [FOLDER ...] [--music FILE] [--spoiled-clips 20]

Each folder holds clips of one kind: whispered, ordinary or shouted. Needs numpy and soundfile. The shares are of
the time that the cues cover. The first 8 seconds of each clip are heard.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soundfile

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lipsync_addon.core.arrays import Floats, Floats32
from lipsync_addon.core.timeline import Take
from lipsync_addon.speech import analyse
from training.voiceprints.conversations import in_a_room
from training.voiceprints.speakers import RATE

SECONDS = 8
NEAR_ZERO, CLEAR = 0.1, 0.3
BACKGROUND_DB = -8


def read(path: Path, seconds: float) -> Floats32:
    """Mono at `RATE`, resampled through the spectrum."""
    rate = soundfile.info(path).samplerate
    samples = soundfile.read(path, frames=round(seconds * rate), dtype="float32", always_2d=True)[0].mean(axis=1)
    size = round(len(samples) * RATE / rate)
    return samples if rate == RATE else np.fft.irfft(np.fft.rfft(samples, norm="forward"), size, norm="forward")


def by_telephone(samples: Floats32) -> Floats32:
    gains = np.interp(np.fft.rfftfreq(len(samples), 1 / RATE), (150, 300, 3400, 3800), (0, 1, 1, 0))
    return np.fft.irfft(np.fft.rfft(samples) * gains, len(samples)).astype(np.float32)


def spoilers(music: Path | None) -> dict[str, Callable[[Floats32], Floats32]]:
    random = np.random.default_rng(0)

    def over(background: Floats32) -> Callable[[Floats32], Floats32]:
        def mixed(samples: Floats32) -> Floats32:
            part = np.resize(np.roll(background, random.integers(len(background))), len(samples))
            return samples + part * (samples.std() / part.std() * 10 ** (BACKGROUND_DB / 20))

        return mixed

    ways = {
        "telephone": by_telephone,
        "room": lambda samples: in_a_room(samples, random),
        "noise": over(random.standard_normal(SECONDS * RATE, np.float32)),
    }
    return ways | ({"music": over(read(music, 60))} if music else {})


def versions(folder: Path, music: Path | None, spoiled: int) -> Iterator[tuple[str, list[Floats32]]]:
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".wav", ".flac", ".ogg", ".opus"))
    clips = [read(path, SECONDS) for path in paths if soundfile.info(path).frames]
    yield "as recorded", clips
    if spoiled:
        for name, spoil in spoilers(music).items():
            yield name, [spoil(clip) for clip in clips[:: -(-len(clips) // spoiled)]]


def during_cues(take: Take, times: Floats, values: Floats) -> Floats:
    moments = [time for cue in take.cues or () for time in np.arange(cue.start, cue.end, 0.01)]
    return np.interp(moments, times, values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--music", type=Path, help="to mix under the clips")
    parser.add_argument("--spoiled-clips", type=int, default=20, help="of each folder, at most")
    arguments = parser.parse_args()
    print(f"| Folder | Sound | Clips | Mean | Below -{CLEAR} | Within {NEAR_ZERO} of 0 | Above {CLEAR} |")
    print("|---" * 7 + "|")
    for folder in arguments.folders:
        for name, clips in versions(folder, arguments.music, arguments.spoiled_clips):
            heard = []
            for samples in clips:
                take = analyse(samples, RATE)
                heard.append(during_cues(take, take.effort.times, take.effort.values))
            values = np.concatenate(heard)
            shares = (values < -CLEAR, np.abs(values) <= NEAR_ZERO, values > CLEAR)
            cells = " | ".join(f"{share.mean():.1%}" for share in shares)
            print(f"| {folder.name} | {name} | {len(clips)} | {values.mean():+.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
