"""qEI, qEHVI and qNEHVI: what one more point adds to the expected improvement of a batch."""

import numpy as np
import torch

from mobobench.acquisition.botorch_classes import monte_carlo_class
from mobobench.acquisition.boxes import reference_point
from mobobench.acquisition.improvement import ExpectedImprovement
from mobobench.arrays import Array
from mobobench.surrogate.model import Model
from mobobench.surrogate.to_botorch import seeded_torch


class JointImprovement(ExpectedImprovement):
    """The closed form screens, and BoTorch's class judges the shortlist."""

    shortlist = 64

    def __init__(self, model: Model, targets: Array, rng: np.random.Generator, noisy: bool = False) -> None:
        believed = np.column_stack([gp.predict(gp.inputs)[0] for gp in model.gps]) if noisy else targets
        super().__init__(believed, reference_point(targets))
        self._rng, self._embed = rng, model.kernel.embed
        self._pending: list[Array] = []
        with seeded_torch(rng):
            self._joint = monte_carlo_class(model.gps, targets, noisy)

    def judge(self, model: Model, points: Array) -> Array:
        with seeded_torch(self._rng), torch.no_grad():
            return self._joint(torch.tensor(self._embed(points))[:, None]).numpy()

    def add(self, point: Array, mean: Array, sd: Array) -> None:
        super().add(point, mean, sd)
        self._pending.append(point)
        with seeded_torch(self._rng):
            self._joint.set_X_pending(torch.tensor(self._embed(np.array(self._pending))))
