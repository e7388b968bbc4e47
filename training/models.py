"""The shipped network, and the larger one that teaches it. Both map [batch, frame, band] to phone logits."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lipsync_addon.speech.features import BANDS
from lipsync_addon.speech.network import CONTEXT_BEFORE, CONTEXT_REACH, INNER_BLOCKS, KERNEL, OUTER_BLOCKS
from lipsync_addon.speech.phones import PHONES

OUTER_WIDTH, INNER_WIDTH = 128, 192
TEACHER_LAYERS = 10


def half_precision(device: torch.device) -> torch.autocast:
    """On a GPU only: most processors are far slower in it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")


def _unit(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=1e-5)


def _sum_nearby(x: Tensor) -> Tensor:
    running = functional.pad(x.float(), (0, 0, CONTEXT_REACH + 1, CONTEXT_REACH)).cumsum(1)
    return running[:, 2 * CONTEXT_REACH + 1 :] - running[:, : x.shape[1]]


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.taps = nn.Parameter(0.2 * torch.randn(KERNEL, width) + (torch.arange(KERNEL) == KERNEL // 2)[:, None] / 2)
        self.widen, self.narrow = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        padded = functional.pad(x, (0, 0, KERNEL // 2, KERNEL // 2))
        near = sum(padded[:, tap : tap + x.shape[1]] * self.taps[tap] for tap in range(KERNEL))
        return x + self.narrow(self.widen(_unit(near)).relu())


class Context(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.mix = nn.Linear(width, 1), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        unit = _unit(x)
        gate = 0.5 + 0.5 * self.gate(unit).tanh()
        return x + self.mix(_sum_nearby(gate * unit) / (_sum_nearby(gate) + 2))


class Student(nn.Module):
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
        outer = self.before(self.stem(torch.cat([pairs[:, :-2], pairs[:, 1:-1], pairs[:, 2:]], 2)).float())
        inner = self.down(outer.reshape(batch, -1, 2 * OUTER_WIDTH)).float()
        for number, block in enumerate(self.inner):
            inner = block(self.contexts[str(number)](inner) if number in CONTEXT_BEFORE else inner)
        outer = self.after(outer + self.up(inner).reshape(outer.shape))
        return self.head(_unit(outer)).reshape(batch, -1, len(PHONES))

    def export(self, path: Path) -> None:
        """Rounds the matrices to 8 bits, here as well as in the file."""
        arrays = {}
        for name, tensor in self.state_dict().items():
            arrays[name] = array = tensor.cpu().numpy()
            if name.endswith(".weight"):
                arrays[f"{name}.scale"] = scale = np.abs(array).max(axis=1) / 127
                arrays[name] = np.ascontiguousarray(np.round(array.T / scale).astype(np.int8))
                tensor.copy_(torch.from_numpy((arrays[name] * scale).T))
        np.savez_compressed(path, **arrays)


class Teacher(nn.Module):
    """The lower layers of Whisper's encoder, with a phone classifier on top."""

    def __init__(self, whisper: str) -> None:
        from transformers import WhisperModel

        super().__init__()
        self.encoder = WhisperModel.from_pretrained(whisper, encoder_layers=TEACHER_LAYERS, decoder_layers=0).encoder
        self.encoder.embed_positions.requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.d_model, 2 * len(PHONES))

    def forward(self, features: Tensor) -> Tensor:
        encoder = self.encoder
        x = features.mT / 2 + 0.375  # the range that Whisper knows
        x = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(x)))).mT.contiguous()
        x = x + encoder.embed_positions.weight[: x.shape[1]]
        for layer in encoder.layers:
            x = layer(x, None)
        return self.head(encoder.layer_norm(x)).reshape(len(x), -1, len(PHONES))
