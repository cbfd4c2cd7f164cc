"""GPs that learn from earlier searches too, as far as today's results bear those out.

An earlier search s saw today's function f plus a drift of its own:  y_s(x) = f(x) + offset_s + d_s(x).
The drift has f's covariance times λ_s, so the two correlate by 1 / √(1 + λ_s), as in a multi-task GP (Bonilla et al.
2008). Each λ is fitted with the other hyperparameters. Where a search misleads, its λ grows until it has no say.

To f, a drift is merely correlated noise on some rows. So predictions and sweeps need no change.
"""

import math
from dataclasses import dataclass

import numpy as np

from mobobench.bayes.surrogate.fit import NegativeLogPosterior, minimum
from mobobench.bayes.surrogate.gp import GaussianProcess
from mobobench.bayes.surrogate.kernel import Hyperparameters, Kernel
from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.core.arrays import Array, Indices

_DRIFT_PRIOR = (math.log(0.1), 2.0, -7.0, 7.0)
"""Center, spread, least and greatest value of log λ."""
_OFFSET_VARIANCE = 1.0


@dataclass(frozen=True, eq=False)
class DriftedHyperparameters(Hyperparameters):
    drifts: Array
    """λ for each earlier search."""

    @property
    def logarithms(self) -> Array:
        return np.append(super().logarithms, np.log(self.drifts))


class DriftedPosterior(NegativeLogPosterior):
    """Its last hyperparameters are the drifts."""

    def __init__(self, kernel: Kernel, inputs: Array, targets: Array, members: Array) -> None:
        """`members` has a column for each earlier search, with 1 in its rows."""
        super().__init__(kernel, inputs, targets)
        self._members = members
        self._own = len(self.center)
        center, _, lower, upper = np.tile(_DRIFT_PRIOR, (members.shape[1], 1)).T
        self.center, self.lower = np.append(self.center, center), np.append(self.lower, lower)
        self.upper = np.append(self.upper, upper)

    def unpack(self, logarithms: Array) -> DriftedHyperparameters:
        own, drifts = np.split(logarithms, [self._own])
        return DriftedHyperparameters(**vars(self._kernel.unpack(own)), drifts=np.exp(drifts))

    def __call__(self, logarithms: Array) -> tuple[float, Array]:
        own, drifts = np.split(logarithms, [self._own])
        self._drifts = np.exp(drifts)
        value, gradient = super().__call__(own)
        center, spread, *_ = _DRIFT_PRIOR
        deviation = (drifts - center) / spread
        return value + 0.5 * deviation @ deviation, np.append(gradient, self._drift_gradient + deviation / spread)

    def _likelihood(self, covariance: Array) -> tuple[float, Array]:
        factors, offsets = _drift_terms(self._members, self._drifts)
        value, sensitivity = super()._likelihood(factors * covariance + offsets)
        by_search = (self._members * ((sensitivity * covariance) @ self._members)).sum(axis=0)
        self._drift_gradient = 0.5 * self._drifts * by_search
        return value, sensitivity * factors


def _drift_terms(members: Array, drifts: Array) -> tuple[Array, Array]:
    """What the rows' covariance is multiplied by, and what is then added to it."""
    return 1 + (members * drifts) @ members.T, _OFFSET_VARIANCE * members @ members.T


class TransferSurrogate(Surrogate):
    """The last rows that it is updated with are the earlier searches'."""

    def __init__(self, plain: Surrogate, searches: Indices, measured: Indices) -> None:
        """For each of those rows: its search, and a mask of the columns that it has a value for."""
        super().__init__(plain.kernel, plain.capacity + len(searches), column_kernels=plain.column_kernels)
        self._members, self._measured = (searches[:, None] == np.unique(searches)).astype(float), measured

    def _conditioned(self, j: int, kernel: Kernel, inputs: Array, column: Array, refit: bool) -> GaussianProcess:
        today, earlier = len(inputs) - len(self._members), np.flatnonzero(self._measured[:, j])
        rows = np.concatenate([today + earlier, np.arange(today)])  # What stays comes first, so that sweeps go on.
        inputs, column, members = inputs[rows], column[rows], np.pad(self._members[earlier], [(0, today), (0, 0)])
        hyper = self.gps[j].hyper if self.gps else None
        if hyper is None or refit:
            hyper = minimum(DriftedPosterior(kernel, inputs, column, members), hyper)
        assert isinstance(hyper, DriftedHyperparameters)
        factors, offsets = _drift_terms(members, hyper.drifts)
        covariance = kernel.between(inputs, inputs, hyper) + hyper.noise * np.eye(len(inputs))
        return GaussianProcess.given(factors * covariance + offsets, kernel, hyper, inputs, column)
