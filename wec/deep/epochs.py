"""The training loop of every network. It can be resumed after any epoch, with the same result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wec.deep import hardware
from wec.deep.arrays import to_numpy, to_torch
from wec.deep.batching import padded, shuffled_batches
from wec.errors import InputError
from wec.learners.context import current_context, timed_batches
from wec.store.bundle import Bundle, prefixed, under


@dataclass(frozen=True)
class ParameterGroup:
    parameters: Sequence[Tensor]
    rate: float  # the highest learning rate
    first_epoch: int = 0  # frozen until then
    decay: float = 0.01


@dataclass(frozen=True)
class TrainingPlan[Batch]:
    epochs: int
    batches: Callable[[np.random.Generator], Sequence[Batch]]  # those of one epoch
    size: Callable[[Batch], float]  # in tokens
    loss: Callable[[Batch], Tensor]
    warmup: float = 0.1  # the share of all steps in which the rate rises
    floor: float = 0.0  # the share of the highest rate at both ends
    betas: tuple[float, float] = (0.9, 0.999)
    precision: str = "float32"

    def rate_share(self, progress: float) -> float:
        """The slanted triangle: the share of the highest rate, as `progress` goes from 0 to 1."""
        rising = progress < self.warmup
        height = progress / self.warmup if rising else (1 - progress) / (1 - self.warmup)
        return self.floor + (1 - self.floor) * height


def classification_plan(
    forward: Callable[[Tensor, Tensor], Tensor],
    pieces: Sequence[np.ndarray],
    labels: np.ndarray,
    pad: int,
    batch_size: int,
    precision: str,
    weights: np.ndarray | None = None,
    **settings: Any,
) -> TrainingPlan[np.ndarray]:
    """Cross-entropy of `forward(ids, mask)`, on batches of like length."""
    lengths = np.array([len(piece) for piece in pieces])
    step = hardware.length_step(precision)

    def loss(rows: np.ndarray) -> Tensor:
        logits = forward(*padded([pieces[row] for row in rows], pad, step))
        truth = torch.tensor(labels[rows], device=logits.device)
        if weights is None:
            return nn.functional.cross_entropy(logits, truth)
        losses = nn.functional.cross_entropy(logits, truth, reduction="none")
        return (losses * losses.new_tensor(weights[rows])).mean()

    return TrainingPlan(
        batches=lambda random: shuffled_batches(lengths, batch_size, random),
        size=lambda rows: len(rows) * lengths[rows].max(),
        loss=loss,
        precision=precision,
        **settings,
    )


def train[Batch](
    network: nn.Module, groups: Sequence[ParameterGroup], plan: TrainingPlan[Batch], seed: int
) -> None:
    """Train the parameters of `groups`. The caller holds `hardware.exclusive`."""
    network.to(hardware.device()).train().requires_grad_(False)
    optimiser = torch.optim.AdamW(
        [{"params": group.parameters, "weight_decay": group.decay} for group in groups],
        betas=plan.betas,
        fused=True,
    )
    checkpoint = current_context().checkpoint
    saved = checkpoint.read() if checkpoint else None
    for epoch in range(_restore(saved, network, optimiser) if saved else 0, plan.epochs):
        random = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(random.integers(2**63)))
        unfrozen = [p for group in groups if group.first_epoch <= epoch for p in group.parameters]
        for parameter in unfrozen:
            parameter.requires_grad_()
        batches = plan.batches(random)
        for step, batch in timed_batches(batches, plan.size):
            share = plan.rate_share((epoch + (step + 0.5) / len(batches)) / plan.epochs)
            for group, settings in zip(groups, optimiser.param_groups, strict=True):
                settings["lr"] = group.rate * share
            with hardware.autocast(plan.precision):
                loss = plan.loss(batch)
            loss.backward()
            if not nn.utils.clip_grad_norm_(unfrozen, 1.0).isfinite():
                raise InputError("Training diverged. Lower the option learning_rate.")
            optimiser.step()
            optimiser.zero_grad()
        if checkpoint and epoch + 1 < plan.epochs:
            checkpoint.write(_snapshot(epoch + 1, network, optimiser))
    network.eval()


def _snapshot(epochs: int, network: nn.Module, optimiser: torch.optim.Optimizer) -> Bundle:
    arrays = prefixed("network", to_numpy(network.state_dict()))
    moments = optimiser.state_dict()["state"]
    for number, state in moments.items():
        arrays |= prefixed(f"optimiser/{number}", to_numpy(state))
    return Bundle({"epochs": epochs, "parameters": list(moments)}, arrays)


def _restore(saved: Bundle, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    network.load_state_dict(to_torch(under("network", saved.arrays)))
    moments = {n: to_torch(under(f"optimiser/{n}", saved.arrays)) for n in saved.info["parameters"]}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return int(saved.info["epochs"])
