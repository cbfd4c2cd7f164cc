"""The augmented Chebyshev scalarization, s(y) = max_j w_j y_j + ρ Σ_j w_j y_j, and its noisy expected improvement."""

import numpy as np

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.gain import quick_gain
from mobobench.arrays import Array
from mobobench.surrogate.fantasies import Fantasies, stratified_normals
from mobobench.surrogate.model import Model


def chebyshev(unit: Array, weights: Array, rho: float) -> Array:
    """`unit` has the objectives, scaled to [0, 1], along its last axis.

    >>> float(chebyshev(np.array([0.2, 0.8]), np.array([0.75, 0.25]), 0.05).round(6))
    0.2175
    """
    weighted = unit * weights
    return weighted.max(axis=-1) + rho * weighted.sum(axis=-1)


def lattice_weights(objectives: int, divisions: int, count: int, rng: np.random.Generator) -> Array:
    """Uniform draws from {k / divisions: Σk = divisions}, all different while the lattice has enough."""
    drawn: dict[tuple[int, ...], None] = {}
    for _ in range(20 * count):
        # Stars and bars: m − 1 bars among the divisions cut them into m parts.
        bars = np.sort(rng.choice(divisions + objectives - 1, objectives - 1, replace=False))
        drawn[tuple(np.diff([-1, *bars, divisions + objectives - 1]) - 1)] = None
        if len(drawn) == count:
            break
    return np.resize(list(drawn), (count, objectives)) / divisions


class NoisyChebyshevImprovement(Acquisition):
    """E[max(0, min s(anchors) − s(f(x)))] under a GP per objective: one pick of qNParEGO (Daulton et al. 2020)."""

    shortlist = 128

    def __init__(
        self, fantasies: Fantasies, means: Array, weights: Array, rho: float, rng: np.random.Generator
    ) -> None:
        """`means`, the posterior means at the evaluated points, fix the scaling."""
        self._fantasies, self._weights, self._rho = fantasies, weights, rho
        self._low, self._width = means.min(axis=0), np.where(np.ptp(means, axis=0) > 0, np.ptp(means, axis=0), 1.0)
        self._best = self._scalarize(fantasies.values).min(axis=1)
        self._normals = stratified_normals((len(weights),), len(self._best), rng)[..., None]

    def _scalarize(self, values: Array) -> Array:
        return chebyshev((values - self._low) / self._width, self._weights, self._rho)

    def screen(self, mean: Array, sd: Array) -> Array:
        # s is the largest of m linear forms of y, so it improves by no more than any one of them does.
        forms = ((np.eye(len(mean)) + self._rho) * self._weights / self._width).astype(mean.dtype)
        center = forms @ (mean - self._low[:, None].astype(mean.dtype))
        spread = np.sqrt(np.square(forms) @ np.square(sd) + float(self._best.var()) + 1e-12)
        return quick_gain(float(self._best.mean()), center, spread).min(axis=0)

    def judge(self, model: Model, points: Array) -> Array:
        mean, sd = self._fantasies.given(model.kernel.embed(points))
        gains = self._best - self._scalarize((mean + sd * self._normals).T)
        # Where no draw improves, the nearest miss decides.
        return np.maximum(gains, 0).mean(axis=1) + np.minimum(gains.max(axis=1), 0)
