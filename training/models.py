"""The PyTorch twin of lipsync_addon/speech/network.py. It maps [batch, frame, band] to phone logits."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lipsync_addon.speech.features import BANDS
from lipsync_addon.speech.network import CONTEXT_BEFORE, CONTEXT_REACH, INNER_BLOCKS, KERNEL, OUTER_BLOCKS
from lipsync_addon.speech.phones import PHONES

OUTER_WIDTH, INNER_WIDTH = 128, 192


def _unit(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=1e-5)


def _sum_nearby(x: Tensor) -> Tensor:
    running = functional.pad(x.float(), (0, 0, CONTEXT_REACH + 1, CONTEXT_REACH)).cumsum(1)
    return running[:, 2 * CONTEXT_REACH + 1 :] - running[:, : x.shape[1]]


def _filter(x: Tensor, taps: Tensor) -> Tensor:
    kernel = taps.T[:, None, None].contiguous(memory_format=torch.channels_last)
    with torch.autocast(x.device.type, enabled=False):
        return functional.conv2d(x.mT[:, :, None], kernel, padding=(0, KERNEL // 2), groups=x.shape[-1])[:, :, 0].mT


class _Depthwise(torch.autograd.Function):
    """A filter for each channel. On a CPU, PyTorch's own gradient of it costs more than all the matrix products."""

    @staticmethod
    def forward(context: Any, x: Tensor, taps: Tensor) -> Tensor:
        context.save_for_backward(x, taps)
        return _filter(x, taps)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        x, taps = context.saved_tensors
        padded, gradient = functional.pad(x, (0, 0, KERNEL // 2, KERNEL // 2)), gradient.contiguous()
        of_taps = [(padded[:, tap : tap + x.shape[1]] * gradient).sum((0, 1)) for tap in range(KERNEL)]
        return _filter(gradient, taps.flip(0)), torch.stack(of_taps)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.taps = nn.Parameter(0.2 * torch.randn(KERNEL, width) + (torch.arange(KERNEL) == KERNEL // 2)[:, None] / 2)
        self.widen, self.narrow = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def change(self, x: Tensor) -> Tensor:
        return self.narrow(self.widen(_unit(_Depthwise.apply(x.float(), self.taps))).relu())

    def forward(self, x: Tensor, skipping: bool = False) -> Tensor:
        """With `skipping`, one example in twelve passes unchanged, so that no one block is relied on."""
        if not skipping:
            return x + self.change(x)
        some = torch.randperm(len(x))[len(x) // 12 :]
        return x.index_add(0, some, self.change(x[some]).to(x.dtype), alpha=len(x) / len(some))


class Context(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.mix = nn.Linear(width, 1), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        unit = _unit(x)
        gate = 0.5 + 0.5 * self.gate(unit).tanh()
        return x + self.mix(_sum_nearby(gate * unit) / (_sum_nearby(gate) + 2))


class Network(nn.Module):
    """Runs at 50 steps a second at either end and at 25 in the middle."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Linear(6 * BANDS, OUTER_WIDTH)
        self.before = nn.Sequential(*(Block(OUTER_WIDTH) for _ in range(OUTER_BLOCKS)))
        self.down = nn.Linear(2 * OUTER_WIDTH, INNER_WIDTH)
        self.inner = nn.ModuleList(Block(INNER_WIDTH) for _ in range(INNER_BLOCKS))
        self.contexts = nn.ModuleDict({str(number): Context(INNER_WIDTH) for number in CONTEXT_BEFORE})
        self.up = nn.Linear(INNER_WIDTH, 2 * OUTER_WIDTH)
        self.after = nn.Sequential(*(Block(OUTER_WIDTH) for _ in range(OUTER_BLOCKS)))
        self.head = nn.Linear(OUTER_WIDTH, 2 * len(PHONES))

    def forward(self, features: Tensor) -> Tensor:
        batch = len(features)
        pairs = functional.pad(features.reshape(batch, -1, 2 * BANDS), (0, 0, 1, 1))
        outer = self.before(self.stem(torch.cat([pairs[:, :-2], pairs[:, 1:-1], pairs[:, 2:]], 2)))
        inner = self.down(outer.reshape(batch, -1, 2 * OUTER_WIDTH))
        for number, block in enumerate(self.inner):
            inner = block(self.contexts[str(number)](inner) if number in CONTEXT_BEFORE else inner, self.training)
        outer = self.after(outer + self.up(inner).reshape(outer.shape))
        return self.head(_unit(outer)).reshape(batch, -1, len(PHONES))

    def export(self, path: Path) -> None:
        """Rounds the matrices to 8 bits, here as well as in the file."""
        arrays = {}
        for name, tensor in self.state_dict().items():
            arrays[name] = array = tensor.numpy()
            if name.endswith(".weight"):
                arrays[f"{name}.scale"] = scale = np.abs(array).max(axis=1) / 127
                arrays[name] = np.ascontiguousarray(np.round(array.T / scale).astype(np.int8))
                tensor.copy_(torch.from_numpy((arrays[name] * scale).T))
        np.savez_compressed(path, **arrays)
