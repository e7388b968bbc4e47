"""Fits a head to examples."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn

from lipsync_addon.core.vocalisations import BREATH, KINDS
from lipsync_addon.speech.phones import BEST
from training import checkpoints
from training.clips import CERTAIN
from training.examples import Examples
from training.models import Head, from_bytes

PIECES_A_STEP = 64
RATE, WEIGHT_DECAY, WARM_UP = 3e-3, 0.05, 30
COOL_DOWN = 0.7  # the share of all steps
CHECKPOINT_EVERY = 250
# [class, what the viewer sees]: a shape, or some sound that is no word, or a breath
_SEEN = torch.from_numpy(block_diag(BEST, [[kind != BREATH, kind == BREATH] for kind in KINDS])).float()


def fit(head: Head, examples: Sequence[Examples], passes: float, seed: int, checkpoint: Path) -> Head:
    """Muon (Jordan et al., 2024) moves the hidden matrices, since it learns more from each batch than AdamW does."""
    places = [(part, piece) for part in examples for piece in range(len(part.states))]
    steps, rng = round(passes * len(places) / PIECES_A_STEP), np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(len(places)) for _ in range(int(passes) + 1)])
    rest = [each for each in head.parameters() if each.ndim == 1 or each is head.name.weight]
    momenta = {each: torch.zeros_like(each) for each in head.parameters() if each not in set(rest)}
    begun = 0, head, torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0), momenta
    done, head, optimiser, momenta = checkpoints.load(checkpoint) if checkpoint.exists() else begun
    losses = []
    for step in range(done + 1, steps + 1):
        batch = [places[number] for number in order[(step - 1) * PIECES_A_STEP :][:PIECES_A_STEP]]
        states, targets = (np.stack([part[field][piece] for part, piece in batch]) for field in range(2))
        torch.autograd.backward(wrong := loss(head, states, targets))
        nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        rate = optimiser.param_groups[0]["lr"] = RATE * min(1, step / WARM_UP, (1 - (step - 1) / steps) / COOL_DOWN)
        optimiser.step()
        for matrix, momentum in momenta.items():
            _muon(matrix, momentum, rate)
        head.zero_grad()
        losses.append(wrong.item())
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            checkpoints.save(checkpoint, (step, head, optimiser, momenta))
            print(f"{checkpoint.stem}: step {step} of {steps}, loss {np.mean(losses):.3f}", flush=True)
            losses = []
    return head


@torch.no_grad()
def _muon(matrix: Tensor, momentum: Tensor, rate: float) -> None:
    """Five Newton-Schulz rounds, scaled to the usual step of AdamW. PyTorch's own is fifty times slower on Arm."""
    assert matrix.grad is not None
    step = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
    x = (step / (step.square().sum().sqrt() + 1e-9)).bfloat16()
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * (gram @ gram) - 4.775 * gram) @ x
    matrix -= rate * (0.2 * x.shape[1] ** 0.5 * x.float() + WEIGHT_DECAY * matrix)


def loss(head: Head, states: np.ndarray, targets: np.ndarray) -> Tensor:
    """A wrong shape counts twice: as a wrong phone, and as what the viewer sees."""
    with torch.autocast("cpu", torch.bfloat16):
        logits: Tensor = head(from_bytes(states))
    heard, wanted = logits.float().flatten(0, 1).log_softmax(1), torch.from_numpy(targets).flatten(0, 1) / CERTAIN
    seen = (heard.exp() @ _SEEN + 1e-7).log()
    return -((wanted * heard).sum() + (wanted @ _SEEN * seen).sum()) / len(wanted)
