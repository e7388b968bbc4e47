"""The training loop."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from lipsync_addon.speech.phones import BEST
from training import checkpoints
from training.models import Network
from training.scenes import Banks, Scenes

SCENES_A_STEP = 8
CUTS = (1, 1, 2, 1, 1, 4, 1, 2)  # pieces of a scene, step by step: a short line is heard in a short window
# The encoder learns slowly and starts late, so that it keeps what Whisper knows of real songs and other languages.
ENCODER_RATE, ENCODER_WARM_UP = 2.5e-4, 150
HEAD_RATE, HEAD_WARM_UP = 2e-3, 20
# After this share of the steps the hidden matrices go from AdamW to Muon, which learns more from each batch.
MUON_AFTER, MUON_ENCODER_RATE, MUON_HEAD_RATE = 0.4, 6e-4, 1.8e-3
COOL_DOWN = 0.7  # the share of all steps
CHECKPOINT_EVERY = 100
_SHAPES = torch.from_numpy(BEST)


class Batches(Dataset[tuple[Tensor, Tensor]]):
    """A step's batch depends only on the seed and its number, so a run that is resumed goes as an unbroken one."""

    def __init__(self, banks: Banks, seed: int) -> None:
        self.banks, self.seed = banks, seed

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        scenes, count = Scenes(self.banks, np.random.default_rng([self.seed, step])), CUTS[step % len(CUTS)]
        features, labels = zip(*(scenes() for _ in range(SCENES_A_STEP)), strict=True)
        return (
            torch.from_numpy(np.concatenate(features)).unflatten(0, (count * SCENES_A_STEP, -1)),
            torch.from_numpy(np.concatenate(labels)).long(),
        )


class Trainer:
    def __init__(self, network: Network, steps: int) -> None:
        self.network, self.steps, self.step = network, steps, 0
        head = [p for part in (network.gather, network.blocks, network.head) for p in part.parameters()]
        encoder = [p for part in (network.stem, network.down, network.layers) for p in part.parameters()]
        groups = [{"params": encoder, "weight_decay": 0}, {"params": head, "weight_decay": 0.05}]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def run(self, batches: Batches, until: int, checkpoint: Path) -> None:
        loss_of = torch.compile(_loss, dynamic=False)
        losses = []
        for heard, labels in DataLoader(batches, None, sampler=range(self.step, until), num_workers=1):
            loss = loss_of(self.network, heard, labels)
            torch.autograd.backward(loss)
            cooled = min(1, (1 - self.step / self.steps) / COOL_DOWN)
            self.step += 1
            if self.step <= MUON_AFTER * self.steps:
                self._update(cooled, muon=False)
            elif self.step % 2 == 0:  # two batches make one update, which halves what Muon costs
                self._update(cooled, muon=True)
            losses.append(loss.item())
            if self.step % CHECKPOINT_EVERY == 0 or self.step == until:
                checkpoints.save(checkpoint, self)
                print(f"Step {self.step} of {self.steps}: loss {np.mean(losses[-CHECKPOINT_EVERY:]):.3f}", flush=True)

    @torch.no_grad()
    def _update(self, cooled: float, *, muon: bool) -> None:
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        encoder, head = self.optimiser.param_groups
        encoder["lr"] = ENCODER_RATE * cooled * min(1, self.step / ENCODER_WARM_UP) ** 2
        head["lr"] = HEAD_RATE * cooled * min(1, self.step / HEAD_WARM_UP)
        for name, matrix in self.network.named_parameters():
            if muon and matrix.grad is not None and matrix.ndim == 2 and not name.startswith(("stem", "head")):
                rate = MUON_ENCODER_RATE if name.startswith(("down", "layers")) else MUON_HEAD_RATE
                momentum = self.optimiser.state[matrix]["exp_avg"].lerp_(matrix.grad, 0.1)
                matrix -= rate * cooled * _orthogonalised(matrix.grad.lerp(momentum, 0.9))
                matrix.grad = None
        self.optimiser.step()
        self.optimiser.zero_grad()


def _orthogonalised(step: Tensor) -> Tensor:
    """Muon (Jordan et al., 2024): five Newton-Schulz rounds, scaled to the usual size of a step of AdamW."""
    tall = step.shape[0] > step.shape[1]
    x = ((step.T if tall else step) / (step.square().sum().sqrt() + 1e-9)).contiguous().bfloat16()
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * (gram @ gram) - 4.775 * gram) @ x
    return (x.T if tall else x).float() * (0.2 * math.sqrt(x.shape[1]))


def _loss(network: Network, heard: Tensor, labels: Tensor) -> Tensor:
    """A wrong shape counts twice: as a wrong phone, and as what the viewer sees."""
    with torch.autocast("cpu", torch.bfloat16):
        logits: Tensor = network(heard)
    phones = logits.float().flatten(0, 1).log_softmax(1)
    shapes = (phones.exp() @ _SHAPES + 1e-7).log()
    target = (labels[:, None] == torch.arange(len(_SHAPES))).float()
    return -((target * phones).sum() + (target @ _SHAPES * shapes).sum()) / len(labels)
