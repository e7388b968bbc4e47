"""The training loop, for the teacher and for the network that learns from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipsync_addon.speech.phones import BEST

from .batches import Batches
from .clips import UNKNOWN
from .models import Student, Teacher, half_precision

TEACHER_SHARE = 0.65  # of the target, on frames that have a label too
WARM_UP, COOL_DOWN = 200, 0.7  # steps, and the share of all steps


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised (Jordan et al., 2024). Matrices of one shape go together, unlike in PyTorch's."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, decay: float) -> None:
        shapes = defaultdict(list)
        for matrix in matrices:
            shapes[matrix.shape].append(matrix)
        groups = [{"params": same, "velocity": torch.zeros_like(torch.stack(same))} for same in shapes.values()]
        super().__init__(groups, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            gradient = torch.stack([matrix.grad for matrix in group["params"]])
            x = gradient.lerp(group["velocity"].lerp_(gradient, 0.05), 0.95)
            x = x.bfloat16() if x.is_cuda else x
            tall = x.shape[1] > x.shape[2]
            x = functional.normalize(x.mT if tall else x, dim=(1, 2))
            for _ in range(5):
                gram = x @ x.mT
                x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            update = (x.mT if tall else x).float().contiguous()
            torch._foreach_mul_(group["params"], 1 - group["lr"] * group["decay"])
            torch._foreach_add_(group["params"], update.unbind(), alpha=-group["lr"] * 0.2 * x.shape[2] ** 0.5)


def fit_teacher(teacher: Teacher, batches: Batches, steps: int) -> None:
    groups = [{"params": teacher.encoder.parameters(), "lr": 2e-4}, {"params": teacher.head.parameters(), "lr": 2e-3}]
    _fit(teacher, [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)], batches, steps, None)


def fit_student(student: Student, teacher: Teacher, batches: Batches, steps: int) -> None:
    """The teacher hears each roughened example too, so there is far more to learn than the labels."""
    matrices, others = [], []
    for name, parameter in student.named_parameters():
        hidden = name.endswith("weight") and not name.startswith(("stem", "head")) and "gate" not in name
        (matrices if hidden else others).append(parameter)
    optimisers = [Muon(matrices, 2e-3, 0.05), torch.optim.AdamW(others, 2e-3, betas=(0.9, 0.98), fused=True)]
    if batches.device.type == "cuda":
        student, teacher = torch.compile(student, dynamic=False), deepcopy(teacher).bfloat16()
    _fit(student, optimisers, batches, steps, teacher)


def _pace(step: int, steps: int) -> float:
    return min((step + 1) / min(0.1 * steps, WARM_UP), 1, (1 - step / steps) / COOL_DOWN)


def _fit(
    model: nn.Module, optimisers: Sequence[torch.optim.Optimizer], batches: Batches, steps: int, teacher: Teacher | None
) -> None:
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, lambda step: _pace(step, steps)) for each in optimisers]
    shapes, parameters = torch.from_numpy(BEST).to(batches.device), list(model.parameters())
    for step in range(steps):
        heard, labels = batches()
        target = (labels[..., None] == torch.arange(len(shapes), device=labels.device)).float()
        if teacher:
            with torch.no_grad():
                taught = teacher(heard.to(teacher.head.weight.dtype)).float().softmax(2)
            target = target.lerp(taught, torch.where(labels[..., None] == UNKNOWN, 1.0, TEACHER_SHARE))
        with half_precision(batches.device):
            logits = model(heard)
        # A wrong shape counts twice: as a wrong phone, and as what the viewer sees.
        phones = logits.float().log_softmax(2)
        loss = -((target * phones).sum() + ((target @ shapes) * (phones.exp() @ shapes + 1e-7).log()).sum())
        loss = loss / labels.numel()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if step % 500 == 0:
            print(f"Step {step} of {steps}: loss {loss:.3f}", flush=True)
