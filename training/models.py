"""The PyTorch twin of lipsync_addon/speech/network.py: Whisper's encoder, which stays as it is, under a head."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lipsync_addon.speech.features import BANDS
from lipsync_addon.speech.network import BLOCK_REACHES, HEAD_CHANNELS, STRIDE, WINDOW
from training.clips import CLASSES

WIDTH = 256  # of the head
_STEPS_A_DEVIATION = 24  # of the states, which are kept in 8 bits


def _gelu(x: Tensor) -> Tensor:
    return functional.gelu(x, approximate="tanh")


def _standard(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])


def _with_neighbours(x: Tensor, reach: int) -> Tensor:
    padded = functional.pad(x, (0, 0, reach, reach))
    return torch.cat([padded[:, : -2 * reach], x, padded[:, 2 * reach :]], 2)


class Norm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gain, self.shift = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.gain.shape, self.gain, self.shift)


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.ask, self.merge = Norm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        # Written out, since PyTorch's own attention is a hundred times slower in bfloat16 on Arm.
        query, key, value = self.ask(self.norm(x)).unflatten(2, (3, -1, HEAD_CHANNELS)).permute(2, 0, 3, 1, 4)
        shares = (query * HEAD_CHANNELS**-0.5 @ key.mT).softmax(3)
        return x + self.merge((shares @ value).transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.widen, self.narrow = Norm(width), nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.narrow(_gelu(self.widen(self.norm(x))))


class Encoder(nn.Module):
    """Maps features [batch, frame, band] to states [batch, step, channel].

    Attention and feed-forward sublayers take turns. `tapped` counts those before each state that is given out.
    """

    positions: Tensor

    def __init__(self, width: int, tapped: Sequence[int]) -> None:
        super().__init__()
        self.tapped, self.channels = tapped, width * len(tapped)
        self.stem, self.down = nn.Linear(3 * BANDS, width), nn.Linear(3 * width, width)
        self.register_buffer("positions", torch.zeros(WINDOW // STRIDE, width))
        self.sublayers = nn.ModuleList((Attention, FeedForward)[number % 2](width) for number in range(tapped[-1]))
        self.centre, self.scale = torch.zeros(self.channels), torch.ones(self.channels)

    def forward(self, features: Tensor) -> Tensor:
        frames = _gelu(self.stem(_with_neighbours(features, 1)))
        states = [_gelu(self.down(_with_neighbours(frames, 1)[:, ::STRIDE]))]
        x = states[0] + self.positions[: states[0].shape[1]]
        states += [x := sublayer(x) for sublayer in self.sublayers]
        return (torch.cat([_standard(states[number].float()) for number in self.tapped], 2) - self.centre) * self.scale

    @torch.no_grad()
    def calibrate(self, features: Tensor) -> None:
        """A few of Whisper's channels dwarf the rest. Each is brought to a mean of 0 and a deviation of 1."""
        states = torch.cat([self(window[None])[0] for window in features])
        self.centre, self.scale = states.mean(0), 1 / states.std(0)

    @torch.no_grad()
    def in_bytes(self, features: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            states: Tensor = self(features)
        return (states * _STEPS_A_DEVIATION).round_().clamp_(-127, 127).to(torch.int8)


def from_bytes(states: np.ndarray) -> Tensor:
    return torch.from_numpy(states * np.float32(1 / _STEPS_A_DEVIATION))


class Block(nn.Module):
    def __init__(self, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.near, self.mix = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(self.near(_with_neighbours(_standard(x), self.reach)).relu())


class Head(nn.Module):
    """Maps states [batch, step, channel] to logits [batch, frame, class]."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gather, self.name = nn.Linear(channels, WIDTH), nn.Linear(WIDTH, STRIDE * len(CLASSES))
        self.blocks = nn.Sequential(*map(Block, BLOCK_REACHES))

    def forward(self, states: Tensor) -> Tensor:
        logits: Tensor = self.name(_standard(self.blocks(self.gather(states))))
        return logits.reshape(len(states), -1, len(CLASSES))


def export(encoder: Encoder, head: Head, path: Path) -> None:
    """Rounds the matrices to 8 bits, here as well as in the file."""
    arrays = {"centre": encoder.centre.numpy(), "scale": encoder.scale.numpy()}
    for name, tensor in (encoder.state_dict() | head.state_dict()).items():
        arrays[name] = array = tensor.numpy()
        if name.endswith(".weight"):
            arrays[f"{name}.scale"] = scale = np.abs(array).max(axis=1) / 127
            arrays[name] = np.ascontiguousarray(np.round(array.T / scale).astype(np.int8))
            tensor.copy_(torch.from_numpy((arrays[name] * scale).T))
    np.savez_compressed(path, allow_pickle=False, **arrays)
