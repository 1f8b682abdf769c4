"""Fits the head's probes and energies to vectors and their labels."""

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from rics_plugin.core.arrays import Floats, Mask
from rics_plugin.models.head import Head, feature_energies

# All are for vectors scaled to unit spread, so that they suit every model.
_INVERSE_PENALTY, _CLUTTER_INVERSE_PENALTY = 4.0, 50.0
_MEME_INVERSE_PENALTY = 15.0  # real ones are far more varied than those that are drawn
_HIDDEN, _EPOCHS, _FEWEST_STEPS, _BATCH, _RATE = 768, 25, 300, 128, 2e-3


def fit_head(vectors: Floats, labels: Mapping[str, Mask], drawn: Floats, clutter: Mapping[str, Mask]) -> Head:
    """`labels` are those of the photos' `vectors`, and `clutter` those of the `drawn` pictures."""
    centre = vectors.mean(axis=0)
    spread = float(np.sqrt(vectors.var(axis=0).sum()))
    photos, truth = (vectors - centre) / spread, np.column_stack(list(labels.values()))
    everything = np.concatenate([vectors, drawn])
    is_clutter = np.pad(np.column_stack(list(clutter.values())), ((len(vectors), 0), (0, 0)))

    linear, biases = _logistic(photos, truth, _INVERSE_PENALTY)
    hidden, on_hidden, more_biases = _two_layers(photos, truth)
    hidden[:, :-1] /= spread
    penalties = [_MEME_INVERSE_PENALTY if name == "meme" else _CLUTTER_INVERSE_PENALTY for name in clutter]
    clutter_linear, clutter_biases = _logistic((everything - centre) / spread, is_clutter, penalties)
    return Head(
        [*labels, *clutter],
        centre,
        np.concatenate([linear / 2, clutter_linear]) / spread,  # the mean of the two beats either
        np.pad(on_hidden / 2, ((0, len(clutter)), (0, 0))),
        np.concatenate([(biases + more_biases) / 2, clutter_biases]),
        hidden,
        np.concatenate([feature_energies(vectors, truth), feature_energies(everything, is_clutter)]),
    )


def _logistic(features: Floats, truth: Mask, inverse_penalty: float | list[float]) -> tuple[Floats, Floats]:
    inputs, targets = (torch.tensor(array, dtype=torch.float32) for array in (features, truth))
    weights = torch.zeros(truth.shape[1], features.shape[1], requires_grad=True)
    biases = targets.mean(dim=0).logit(1e-4).requires_grad_()
    optimiser = torch.optim.LBFGS([weights, biases], max_iter=100, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = binary_cross_entropy_with_logits(inputs @ weights.T + biases, targets, reduction="sum")
        total = total + (weights.square().sum(dim=1) / (2 * torch.tensor(inverse_penalty))).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach().numpy(), biases.detach().numpy()


def _two_layers(features: Floats, truth: Mask) -> tuple[Floats, Floats, Floats]:
    torch.manual_seed(0)
    scale = features.shape[1] ** 0.5
    inputs, targets = (torch.tensor(array, dtype=torch.float32) for array in (features * scale, truth))
    first, second = torch.nn.Linear(features.shape[1], _HIDDEN), torch.nn.Linear(_HIDDEN, truth.shape[1])
    second.bias.data = targets.mean(dim=0).logit(1e-4)
    network = torch.nn.Sequential(torch.nn.Dropout(0.6), first, torch.nn.ReLU(), torch.nn.Dropout(0.3), second)
    steps = max(_FEWEST_STEPS, _EPOCHS * len(inputs) // _BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps)
    for _ in range(steps):
        one, other = torch.randint(len(inputs), (2, _BATCH))
        # Half of each batch blends two photos, which teaches it to find a thing that does not fill the frame.
        blend = (torch.arange(_BATCH) % 2 == 0)[:, None]
        batch = torch.where(blend, 0.65 * (inputs[one] + inputs[other]), inputs[one])
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(network(batch), targets[one].maximum(targets[other] * blend)).backward()
        optimiser.step()
        schedule.step()
    hidden = torch.column_stack([first.weight * scale, first.bias])
    return hidden.detach().numpy(), second.weight.detach().numpy(), second.bias.detach().numpy()
