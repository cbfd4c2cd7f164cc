"""The dissertation's own batch rule (Reis 2024): gradients on the unit cube, then the nearest configuration."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from botorch.optim import optimize_acqf

from mobobench.bayes.search.batch import Batch, Belief
from mobobench.bayes.surrogate.to_botorch import seeded_torch
from mobobench.core.arrays import Array


def snapped(batch: Batch, targets: Array, acquire: Callable[[Belief], Any]) -> None:
    """The acquisition is one of BoTorch's, and the settings are its tutorial's. Points may repeat earlier ones."""
    belief, kernel = batch.condition(targets), batch.surrogate.kernel
    space = kernel.space
    ends = np.array([np.zeros(len(space.owners)), np.where(space.has_order, 1.0, np.sqrt(0.5))])
    bounds = torch.tensor(space.zoomed(ends) - kernel.center)
    is_held = np.isin(space.owners, list(space.held))
    held = {column: kernel.embed(batch.pool.points[:1])[0, column] for column in np.flatnonzero(is_held).tolist()}
    with seeded_torch(batch.rng), warnings.catch_warnings(action="ignore"):  # Of added jitter and stalled searches.
        acquisition = acquire(belief)
        if len(batch.observed.pending):
            acquisition.set_X_pending(torch.tensor(kernel.embed(batch.observed.pending)))
        found, _ = optimize_acqf(
            acquisition,
            bounds,
            q=batch.size,
            fixed_features=held or None,
            num_restarts=10,
            raw_samples=512,
            # All restarts at once find what the tutorial's groups of five do, in half the time.
            options={"init_batch_limit": 64, "maxiter": 200},
            sequential=True,
            retry_on_optimization_warning=False,
        )
    for features in found.detach().numpy() + kernel.center:
        batch.take(space.nearest(features))
