"""What a head learns from: an encoder's states, which are worked out once and kept, each with its targets."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from lipsync_addon.speech.features import BANDS
from lipsync_addon.speech.network import STRIDE
from training.clips import CLASSES
from training.models import Encoder
from training.processes import side_by_side

PIECE = 160  # frames
_SCENES_A_FILE, _SCENES_A_BATCH = 200, 4
Scene = tuple[np.ndarray, np.ndarray]  # features [frame, band] and targets [frame, class]


class Examples(NamedTuple):
    states: np.ndarray  # int8 [piece, step, channel]
    targets: np.ndarray  # uint8 [piece, frame, class]


def in_pieces(states: np.ndarray, targets: np.ndarray) -> Examples:
    return Examples(states.reshape(-1, PIECE // STRIDE, states.shape[-1]), targets.reshape(-1, PIECE, len(CLASSES)))


def encoded(
    encoder: Encoder, scene: Callable[[int], Scene], count: int, cuts: Sequence[int], folder: Path
) -> list[Examples]:
    """The scenes with numbers up to `count`. Each is cut into windows, since a short line is heard in a short one."""

    def write(file: int) -> None:
        states, targets = [], []
        for batch, first in enumerate(range(file * _SCENES_A_FILE, (file + 1) * _SCENES_A_FILE, _SCENES_A_BATCH)):
            heard, wanted = map(np.stack, zip(*map(scene, range(first, first + _SCENES_A_BATCH)), strict=True))
            windows = heard.reshape(_SCENES_A_BATCH * cuts[batch % len(cuts)], -1, BANDS)
            states.append(encoder.in_bytes(torch.from_numpy(windows)).flatten(0, 1).numpy())
            targets.append(wanted)
        for name, array in in_pieces(np.concatenate(states), np.concatenate(targets))._asdict().items():
            np.save(folder / f"{file}.{name}.npy", array)
        (folder / f"{file}.done").touch()

    folder.mkdir(exist_ok=True)
    files = range(count // _SCENES_A_FILE)
    for _ in side_by_side(write, [file for file in files if not (folder / f"{file}.done").exists()]):
        print(f"{len(list(folder.glob('*.done')))} of {len(files)} files of {folder.name}", flush=True)
    return [Examples(*(np.load(folder / f"{file}.{name}.npy", "r") for name in Examples._fields)) for file in files]
