"""GPs that learn from earlier searches too, as far as today's results bear those out.

It is a multi-task GP (Bonilla et al. 2008). An earlier search s saw today's function f, faded by a drift of its own:

    y_s(x) = offset_s + ρ_s f(x) + √(1 − ρ_s²) d_s(x),    ρ_s = 1 / √(1 + λ_s),

where d_s has f's covariance. Each λ is fitted with the other hyperparameters. Divided by ρ, an earlier row is f plus
correlated noise, so predictions and sweeps need no change.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from mobobench.bayes.surrogate.fit import NegativeLogPosterior, minimum
from mobobench.bayes.surrogate.gp import GaussianProcess
from mobobench.bayes.surrogate.kernel import Hyperparameters, Kernel
from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.core.arrays import Array, Indices

_DRIFT_PRIOR = (math.log(0.2), 1.5, -7.0, 7.0)
"""Center, spread, least and greatest value of log λ."""
_OFFSET_VARIANCE = 1.0
_LEAST_RESULTS, _MARGIN = 6, 2.0
"""From so many results of today's on, a search is given up if they are likelier without it by so many nats."""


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
        self._members, self._own = members, len(self.center)
        self._together = members @ members.T
        center, _, lower, upper = np.tile(_DRIFT_PRIOR, (members.shape[1], 1)).T
        self.center, self.lower = np.append(self.center, center), np.append(self.lower, lower)
        self.upper = np.append(self.upper, upper)

    def unpack(self, logarithms: Array) -> DriftedHyperparameters:
        own, drifts = np.split(logarithms, [self._own])
        return DriftedHyperparameters(**vars(self._kernel.unpack(own)), drifts=np.exp(drifts))

    def __call__(self, logarithms: Array) -> tuple[float, Array]:
        own, drifts = logarithms[: self._own], logarithms[self._own :]
        self._drifts = np.exp(drifts)
        value, gradient = super().__call__(own)
        center, spread, *_ = _DRIFT_PRIOR
        deviation = (drifts - center) / spread
        return value + 0.5 * deviation @ deviation, np.append(gradient, self._drift_gradient + deviation / spread)

    def _likelihood(self, covariance: Array) -> tuple[float, Array]:
        factors = self._factors(self._drifts)
        value, sensitivity = super()._likelihood(factors * covariance + _OFFSET_VARIANCE * self._together)
        sensitivity *= factors
        # A search's ρ scales the covariance of its rows with all others.
        across = (self._members * ((sensitivity * covariance) @ (1 - self._members))).sum(axis=0)
        self._drift_gradient = -0.5 * self._drifts / (1 + self._drifts) * across
        return value, sensitivity

    def _correlations(self, drifts: Array) -> Array:
        """Each row's ρ, which is 1 for today's."""
        return 1 / np.sqrt(1 + self._members @ drifts)

    def _factors(self, drifts: Array) -> Array:
        correlations = self._correlations(drifts)
        return np.maximum(self._together, np.outer(correlations, correlations))

    def conditioned(self, hyper: DriftedHyperparameters) -> GaussianProcess:
        """Today's function, given all rows."""
        kernel, inputs, targets = self._kernel, self._inputs, self._right[:, 1]
        covariance = kernel.between(inputs, inputs, hyper) + hyper.noise * np.eye(len(inputs))
        covariance = self._factors(hyper.drifts) * covariance + _OFFSET_VARIANCE * self._together
        joint = GaussianProcess.given(covariance, kernel, hyper, inputs, targets)
        # Dividing a row by its ρ divides that row of L too, and leaves L⁻¹(y − constant) as it is.
        return replace(joint, factor=joint.factor / self._correlations(hyper.drifts)[:, None])


class TransferSurrogate(Surrogate):
    """The last rows that it is updated with are the earlier searches'."""

    def __init__(self, plain: Surrogate, searches: Indices, measured: Indices) -> None:
        """For each of those rows: its search, and a mask of the columns that it has a value for."""
        super().__init__(plain.kernel, plain.capacity + len(searches), column_kernels=plain.column_kernels)
        self._members = (searches[:, None] == np.unique(searches)).astype(float)
        self.trusted = measured.copy()
        """The same mask, without the columns in which a search has misled."""

    def _conditioned(self, j: int, kernel: Kernel, inputs: Array, column: Array, refit: bool) -> GaussianProcess:
        today, earlier = len(inputs) - len(self._members), np.flatnonzero(self.trusted[:, j])
        rows = np.concatenate([today + earlier, np.arange(today)])  # What stays comes first, so that sweeps go on.
        members = np.pad(self._members[earlier], [(0, today), (0, 0)])
        posterior = DriftedPosterior(kernel, inputs[rows], column[rows], members)
        hyper = self.gps[j].hyper if self.gps else None
        if hyper is None or refit:
            hyper = minimum(posterior, hyper)
        assert isinstance(hyper, DriftedHyperparameters)
        gp = posterior.conditioned(hyper)
        if refit and len(earlier) and today >= _LEAST_RESULTS and _is_misled(gp, column[:today]):
            # A small ρ is not enough: the search would still bend the length scales and the noise.
            drifts = self._members[earlier] @ hyper.drifts
            self.trusted[earlier[drifts == drifts.max()], j] = False
            return self._conditioned(j, kernel, inputs, column, refit)
        return gp


def _is_misled(gp: GaussianProcess, todays: Array) -> bool:
    """Today's rows are its last, so their part of L gives their likelihood given the earlier ones."""
    last = slice(-len(todays), None)
    surprise = 0.5 * np.square(gp.whitened[last]).sum() + np.log(gp.factor.diagonal()[last]).sum()
    alone = NegativeLogPosterior(gp.kernel, gp.inputs[last], todays)
    return bool(alone(minimum(alone).logarithms)[0] + _MARGIN < surprise)
