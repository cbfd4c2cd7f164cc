"""The dissertation's own search (Reis 2024): gradients on the unit cube, then the nearest configuration."""

import warnings

import numpy as np
import torch
from botorch.optim import optimize_acqf

from mobobench.acquisition.botorch_classes import monte_carlo_class
from mobobench.arrays import Array
from mobobench.space import Levels, Parameter
from mobobench.surrogate.model import Model
from mobobench.surrogate.to_botorch import seeded_torch


def snapped_batch(model: Model, targets: Array, noisy: bool, count: int, rng: np.random.Generator) -> Array:
    """`count` points, which may repeat each other and earlier ones. The settings are those of BoTorch's tutorial."""
    space, center = model.kernel.space, model.kernel.center
    bounds = torch.tensor(np.array([-center, np.where(space.has_order, 0.5, np.sqrt(0.5))]))
    with seeded_torch(rng), warnings.catch_warnings(action="ignore"):  # Of added jitter and stalled line searches.
        found, _ = optimize_acqf(
            monte_carlo_class(model.gps, targets, noisy),
            bounds,
            q=count,
            num_restarts=10,
            raw_samples=512,
            # All restarts at once find what the tutorial's groups of five do, in half the time.
            options={"init_batch_limit": 64, "maxiter": 200},
            sequential=True,
            retry_on_optimization_warning=False,
        )
    features = found.detach().numpy() + center
    if space.rows is not None:
        return np.array([space.nearest_row(row) for row in features])
    return np.column_stack([_nearest(p, features[:, space.owners == i]) for i, p in enumerate(space.parameters)])


def _nearest(parameter: Parameter, features: Array) -> Array:
    if not isinstance(parameter, Levels):
        return parameter.from_unit(features[:, 0])
    levels = parameter.features(np.arange(parameter.size))
    return np.square(features[:, None] - levels).sum(axis=2).argmin(axis=1).astype(float)
