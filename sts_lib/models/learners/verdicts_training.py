"""Fits the learner of verdicts with PyTorch, by itself or on top of another network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from sts_lib.models.adam import batches
from sts_lib.models.learners.mlp import stored_layers
from sts_lib.models.learners.verdicts import DIFFERENT, NEARLY, VERDICTS, Verdicts
from sts_lib.models.sampling import repeated_by_weight

BATCH, FEWEST_STEPS, MOST_STEPS, WARM_UP_STEPS = 256, 200, 50_000, 100
LIKENESS_WEIGHT = 0.5
"""The squared error of the likeness counts this much beside the verdicts' cross-entropy."""
BOUND_WEIGHT, DIFFERENT_UP_TO = 0.15, 3.8
"""A different pair's likeness should stay under that. The excess, squared, counts this much."""
MATRIX_RATE, MATRIX_DECAY, TABLE_DECAY = 2, 0.05, 0.5
"""Muon moves the matrices, at that many times the rate at which Adam moves the rest."""


class Head(nn.Module):
    def __init__(self, settings: Verdicts, inputs: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, settings.hidden)
        self.output = nn.Linear(settings.hidden, VERDICTS + 1)
        self.output.bias.data[VERDICTS] = DIFFERENT

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.output(self.hidden(inputs).relu())

    def stored(self) -> dict[str, np.ndarray]:
        layers = (self.hidden, self.output)
        weights = [layer.weight.detach().numpy().T.copy() for layer in layers]
        return stored_layers(weights, [layer.bias.detach().numpy() for layer in layers])


@contextmanager
def repeatably() -> Iterator[None]:
    """Seed PyTorch and keep it to one thread, so that the same pairs give the same model."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(threads)


def with_noise(features: np.ndarray, deviation: float) -> torch.Tensor:
    return torch.from_numpy(features) + deviation * torch.randn(features.shape)


def loss_of(
    outputs: torch.Tensor, labels: np.ndarray, as_verdict: np.ndarray, as_likeness: np.ndarray
) -> torch.Tensor:
    """The last two say how much each label counts as a verdict, and as a likeness."""
    same, different = (labels - NEARLY).clip(0, 1), (NEARLY - labels).clip(0, 1)
    chances = torch.tensor(np.column_stack([same, 1 - same - different, different]))
    entropy = nn.functional.cross_entropy(outputs[:, :VERDICTS], chances, reduction="none")
    likeness, target = outputs[:, VERDICTS], torch.tensor(labels)
    too_high = torch.tensor(different) * (likeness - DIFFERENT_UP_TO).relu()
    of_verdicts = entropy + BOUND_WEIGHT * too_high.square()
    of_likeness = LIKENESS_WEIGHT * (likeness - target).square()
    return (torch.tensor(as_verdict) * of_verdicts + torch.tensor(as_likeness) * of_likeness).mean()


def minimise(
    network: nn.Module,
    loss: Callable[[np.ndarray], torch.Tensor],
    weights: np.ndarray,
    settings: Verdicts,
) -> None:
    """Fit a network to batches of rows, drawn by weight.

    The rate rises briefly, and then falls linearly to 0.
    """
    steps = int(np.clip(settings.epochs * len(weights) / BATCH, FEWEST_STEPS, MOST_STEPS))
    tables = [x.weight for x in network.modules() if isinstance(x, nn.Embedding | nn.EmbeddingBag)]
    layers = [x for x in network.modules() if isinstance(x, nn.Linear)]
    matrices = [x.weight for x in layers if x.out_features > VERDICTS + 1]
    placed = {*map(id, tables), *map(id, matrices)}
    rest = [parameter for parameter in network.parameters() if id(parameter) not in placed]
    groups = [{"params": rest}, {"params": tables, "weight_decay": TABLE_DECAY}]
    optimisers = [
        torch.optim.AdamW(groups, settings.rate, betas=(0.9, 0.99), fused=True),
        torch.optim.Muon(matrices, MATRIX_RATE * settings.rate, MATRIX_DECAY, ns_steps=4),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(x, lambda k: min((k + 1) / WARM_UP_STEPS, 1 - k / steps))
        for x in optimisers
    ]
    rows = repeated_by_weight(weights, steps * BATCH)
    for batch in batches(len(rows), BATCH, steps, np.random.default_rng(0)):
        network.zero_grad()
        loss(rows[batch]).backward()
        for each in (*optimisers, *schedules):
            each.step()
    network.eval()


def fit_verdicts(
    settings: Verdicts, features: np.ndarray, labels: np.ndarray
) -> dict[str, np.ndarray]:
    """With features alone, every label counts both as a verdict and as a likeness."""

    def loss(rows: np.ndarray) -> torch.Tensor:
        outputs, whole = head(with_noise(features[rows], settings.noise)), np.ones(len(rows))
        return loss_of(outputs, labels[rows], whole, whole)

    with repeatably():
        head = Head(settings, features.shape[1])
        minimise(head, loss, np.ones(len(labels)), settings)
    return head.stored()
