"""An exact Gaussian process in float64. With K + noise·I = LLᵀ and v = L⁻¹k(X, x):

mean(x) = constant + vᵀL⁻¹(y − constant),    variance(x) = k(x, x) − vᵀv.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from mobobench.bayes.surrogate.kernel import Hyperparameters, Kernel
from mobobench.core.arrays import Array

MIN_VARIANCE = 1e-12


def cholesky(matrix: Array) -> Array:
    """The lower factor. LAPACK is called directly: at these sizes SciPy's checks cost more than the work."""
    factor, failed = scipy.linalg.lapack.dpotrf(matrix, lower=True)
    if failed or not np.isfinite(factor[-1, -1]):
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return factor


def jittered_cholesky(covariance: Array) -> Array:
    """The factor of a posterior covariance, which has no noise to keep it away from singular."""
    return cholesky(covariance + (1e-10 + 1e-8 * covariance.diagonal().max()) * np.eye(len(covariance)))


def solve_lower(factor: Array, right: Array) -> Array:
    return scipy.linalg.lapack.dtrtrs(factor, right, lower=True)[0]


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    kernel: Kernel
    hyper: Hyperparameters
    inputs: Array
    factor: Array
    """L."""
    constant: float
    whitened: Array
    """L⁻¹(y − constant)."""

    @classmethod
    def condition(
        cls,
        kernel: Kernel,
        hyper: Hyperparameters,
        inputs: Array,
        targets: Array,
        constant: float | None = None,
    ) -> Self:
        """The posterior. Unless given, the prior's constant mean is the most likely one."""
        factor = cholesky(kernel.between(inputs, inputs, hyper) + hyper.noise * np.eye(len(inputs)))
        ones, whitened = solve_lower(factor, np.column_stack([np.ones(len(inputs)), targets])).T
        if constant is None:
            constant = float(ones @ whitened / (ones @ ones))
        return cls(kernel, hyper, inputs, factor, constant, whitened - constant * ones)

    @property
    def targets(self) -> Array:
        return self.constant + self.factor @ self.whitened

    def project(self, inputs: Array) -> Array:
        """v for each input, shape (n, len(inputs))."""
        return solve_lower(self.factor, self.kernel.between(self.inputs, inputs, self.hyper))

    def predict(self, inputs: Array) -> tuple[Array, Array]:
        """Mean and standard deviation, without observation noise."""
        projected = self.project(inputs)
        variance = self.kernel.diagonal(inputs, self.hyper) - np.square(projected).sum(axis=0)
        return self.constant + self.whitened @ projected, np.sqrt(np.maximum(variance, MIN_VARIANCE))

    def joint(self, inputs: Array) -> tuple[Array, Array]:
        """Mean and full covariance, without observation noise."""
        projected = self.project(inputs)
        covariance = self.kernel.between(inputs, inputs, self.hyper) - projected.T @ projected
        return self.constant + self.whitened @ projected, covariance

    def predict_given(self, inputs: Array, seen: Array, targets: Array) -> tuple[Array, Array]:
        """`predict`, once `targets` have been observed at the few inputs `seen` too."""
        mean, covariance = self.joint(np.vstack([seen, inputs]))
        count = len(seen)
        factor = cholesky(covariance[:count, :count] + self.hyper.noise * np.eye(count))
        links = solve_lower(factor, covariance[:count, count:])
        variance = covariance.diagonal()[count:] - np.square(links).sum(axis=0)
        shift = solve_lower(factor, targets - mean[:count]) @ links
        return mean[count:] + shift, np.sqrt(np.maximum(variance, MIN_VARIANCE))

    def draw(self, inputs: Array, count: int, rng: np.random.Generator) -> Array:
        """Joint draws from the posterior, shape (count, len(inputs))."""
        mean, covariance = self.joint(inputs)
        return mean + rng.standard_normal((count, len(inputs))) @ jittered_cholesky(covariance).T

    def believe(self, point: Array) -> Self:
        """The posterior after observing its own mean at one input: the same mean, with less variance."""
        size = len(self.inputs)
        row = self.project(point[None])[:, 0]
        variance = max(self.kernel.diagonal(point[None], self.hyper)[0] - row @ row, 0.0)
        factor = np.zeros((size + 1, size + 1), order="F")
        factor[:size, :size] = self.factor
        factor[size] = [*row, np.sqrt(variance + self.hyper.noise)]
        inputs = np.vstack([self.inputs, point])
        return replace(self, inputs=inputs, factor=factor, whitened=np.append(self.whitened, 0.0))

    def believe_all(self, inputs: Array) -> Self:
        """`believe` for many inputs, with one extension of the factor."""
        projected = self.project(inputs)
        covariance = self.kernel.between(inputs, inputs, self.hyper) - projected.T @ projected
        corner = cholesky(covariance + self.hyper.noise * np.eye(len(inputs)))
        factor = np.asfortranarray(np.block([[self.factor, np.zeros_like(projected)], [projected.T, corner]]))
        whitened = np.append(self.whitened, np.zeros(len(inputs)))
        return replace(self, inputs=np.vstack([self.inputs, inputs]), factor=factor, whitened=whitened)
