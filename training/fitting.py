"""The training loop."""

from collections.abc import Callable
from copy import deepcopy

import torch
from torch import Tensor, nn

from lipsync_addon.speech.phones import BEST

from .models import Network

LEARNING_RATE, DECAY = 2e-3, 0.1
WARM_UP, COOL_DOWN = 60, 0.65  # steps, and the share of all steps
_SHAPES = torch.from_numpy(BEST)


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised (Jordan et al., 2024). PyTorch's own is made for a GPU, and crawls without one."""

    def __init__(self, matrices: list[Tensor]) -> None:
        super().__init__(matrices, {"lr": LEARNING_RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            velocity = self.state[matrix].setdefault("velocity", torch.zeros_like(matrix))
            x = matrix.grad.lerp(velocity.lerp_(matrix.grad, 0.05), 0.95)
            tall = x.shape[0] > x.shape[1]
            x = ((x.T if tall else x) / (x.norm() + 1e-9)).contiguous().bfloat16()
            for _ in range(5):
                gram = x @ x.T
                x = 3.4445 * x + (2.0315 * (gram @ gram) - 4.775 * gram) @ x
            matrix.mul_(1 - group["lr"] * DECAY).add_(x.T if tall else x, alpha=-group["lr"] * 0.2 * x.shape[1] ** 0.5)


class Trainer:
    """`average` follows the network's recent weights, and is the result."""

    def __init__(self, steps: int) -> None:
        self.network = Network()
        self.average = deepcopy(self.network).requires_grad_(False).eval()
        self.steps, self.step = steps, 0
        matrices, others = [], []
        for name, parameter in self.network.named_parameters():
            hidden = name.endswith("weight") and not name.startswith(("stem", "head")) and "gate" not in name
            (matrices if hidden else others).append(parameter)
        self.optimisers = [Muon(matrices), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)]

    def run(self, draw: Callable[[], tuple[Tensor, Tensor]], until: int) -> None:
        while self.step < until:
            loss = self._loss(*draw())
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            pace = min((self.step + 1) / WARM_UP, 1, (1 - self.step / self.steps) / COOL_DOWN)
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = LEARNING_RATE * pace
                optimiser.step()
                optimiser.zero_grad()
            for average, latest in zip(self.average.parameters(), self.network.parameters(), strict=True):
                average.lerp_(latest.detach(), max(8 / (self.step + 8), 0.004))
            if self.step % 100 == 0:
                print(f"Step {self.step} of {self.steps}: loss {loss:.2f}", flush=True)
            self.step += 1

    def _loss(self, heard: Tensor, labels: Tensor) -> Tensor:
        """A wrong shape counts twice: as a wrong phone, and as what the viewer sees."""
        with torch.autocast("cpu", torch.bfloat16):
            logits = self.network(heard)
        phones = logits.float().log_softmax(2)
        shapes = (phones.exp() @ _SHAPES + 1e-7).log()
        target = (labels[..., None] == torch.arange(len(_SHAPES))).float()
        return -((target * phones).sum() + (target @ _SHAPES * shapes).sum()) / labels.numel()
