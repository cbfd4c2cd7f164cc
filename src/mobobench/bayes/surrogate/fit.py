"""The most probable hyperparameters, by L-BFGS-B on analytic gradients.

Written by hand because a warm fit takes milliseconds here, and a hundred times that through GPyTorch.
With α = K⁻¹(y − constant), the negative log likelihood has the gradient ½ Σ (K⁻¹ − ααᵀ) ∘ ∂K.
"""

import math

import numpy as np
import scipy

from mobobench.bayes.surrogate.gp import cholesky
from mobobench.bayes.surrogate.kernel import Hyperparameters, Kernel
from mobobench.core.arrays import Array


def _priors(kernel: Kernel) -> Array:
    """Center, spread, least and greatest value of each hyperparameter's logarithm, for standardized targets.

    The floors, the noise's prior and the length scales' growth with dimension are BoTorch's (Hvarfner et al. 2024).
    """
    dimensions = len(kernel.space.parameters)
    shift, spread = kernel.lengthscale_prior
    lengthscale = [
        math.sqrt(2) + 0.5 * math.log(dimensions) - 3 + shift,
        spread,
        math.log(0.025),
        math.log(100),
    ]
    trends = [[center, 2.0, -10.0, 5.0] for center in kernel.trend_prior]
    variance = [0.0, 1.0, -7.0, 5.0]
    noise = [-5.0, 1.0, math.log(1e-4), 1.0]
    return np.array([*[lengthscale] * kernel.lengthscale_count, *trends, variance, noise]).T


class NegativeLogPosterior:
    """Of the hyperparameters' logarithms, up to a constant. The prior's constant mean is profiled out."""

    def __init__(self, kernel: Kernel, inputs: Array, targets: Array) -> None:
        self._kernel, self._inputs = kernel, inputs
        self._right = np.column_stack([np.ones(len(targets)), targets])
        self.center, self._spread, self.lower, self.upper = _priors(kernel)
        self._membership = kernel.owners[:, None] == np.arange(max(kernel.lengthscale_count, kernel.trend_count))

    def __call__(self, logarithms: Array) -> tuple[float, Array]:
        kernel, inputs, hyper = self._kernel, self._inputs, self._kernel.unpack(logarithms)
        covariance = hyper.noise * np.eye(len(inputs))
        if kernel.lengthscale_count:
            stretched = kernel.stretch(inputs, hyper)
            norms = np.square(stretched).sum(axis=1)
            squared = np.abs(norms[:, None] + norms - 2 * stretched @ stretched.T)
            slope = hyper.variance * kernel.slope(squared)
            stationary = hyper.variance * kernel.correlation(squared)
            covariance += stationary
        if kernel.trend_count:
            weighted = inputs * hyper.trends[kernel.owners]
            covariance += weighted @ inputs.T
        value, sensitivity = self._likelihood(covariance)

        gradient = np.zeros(len(logarithms))
        if kernel.lengthscale_count:
            # ½ Σ M_ab (x_a − x_b)² = Σ_a x_a (x_a Σ_b M_ab − Σ_b M_ab x_b), which needs no n × n × d array.
            slope *= sensitivity
            by_column = (stretched * (stretched * slope.sum(axis=1)[:, None] - slope @ stretched)).sum(axis=0)
            membership = self._membership[: len(by_column), : kernel.lengthscale_count]
            gradient[: kernel.lengthscale_count] = by_column @ membership
            gradient[-2] = 0.5 * np.vdot(sensitivity, stationary)
        if kernel.trend_count:
            by_column = 0.5 * (weighted * (sensitivity @ inputs)).sum(axis=0)
            gradient[kernel.lengthscale_count : -2] = by_column @ self._membership
        gradient[-1] = 0.5 * hyper.noise * np.trace(sensitivity)

        deviation = (logarithms - self.center) / self._spread
        return value + 0.5 * deviation @ deviation, gradient + deviation / self._spread

    def _likelihood(self, covariance: Array) -> tuple[float, Array]:
        """The negative log likelihood, and K⁻¹ − ααᵀ."""
        factor = cholesky(covariance)
        inverse_factor = scipy.linalg.lapack.dtrtri(factor, lower=True)[0]
        ones, targets = (inverse_factor @ self._right).T
        whitened = targets - (ones @ targets) / (ones @ ones) * ones
        alpha = whitened @ inverse_factor
        value = 0.5 * whitened @ whitened + np.log(factor.diagonal()).sum()
        return value, inverse_factor.T @ inverse_factor - alpha[:, None] * alpha


def fit(kernel: Kernel, inputs: Array, targets: Array, start: Hyperparameters | None = None) -> Hyperparameters:
    """Search from `start`, usually the last step's result. If that fails, retry from the prior's center."""
    objective = NegativeLogPosterior(kernel, inputs, targets)
    try:
        result = scipy.optimize.minimize(
            objective,
            objective.center if start is None else start.logarithms,
            jac=True,
            method="L-BFGS-B",
            bounds=np.column_stack([objective.lower, objective.upper]),
            # A gradient of 0.05 nats per e-fold is far inside the hyperparameters' own uncertainty.
            options={"maxiter": 50, "gtol": 0.05, "ftol": 1e-6},
        )
    except np.linalg.LinAlgError:
        if start is None:
            raise
        return fit(kernel, inputs, targets)
    return kernel.unpack(result.x)
