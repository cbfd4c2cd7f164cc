"""An objective, and the one place where its sign and scale change."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from mobobench.arrays import Array
from mobobench.settings import Settings

MAX_OBJECTIVES = 3


class Objective(Settings):
    """One quantity to optimize."""

    name: str
    """What the results call it."""
    goal: Literal["min", "max"] = "min"
    """Whether smaller or larger is better."""
    scale: Literal["linear", "log"] = "linear"
    """`log` models and scores the logarithm, which suits times and sizes."""
    unit: str | None = None
    """Shown beside the name in figures and tables."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def sign(self) -> float:
        return 1.0 if self.goal == "min" else -1.0

    def scaled(self, minimized: Array) -> Array:
        """Minimized values on the declared scale, still minimized."""
        return self.sign * np.log(self.sign * minimized) if self.scale == "log" else minimized


def minimized(values: Array, objectives: Sequence[Objective]) -> Array:
    """Values in the user's units, shape (n, m), with maximized columns negated."""
    return values * np.array([objective.sign for objective in objectives])


def scaled(values: Array, objectives: Sequence[Objective]) -> Array:
    """Minimized values, shape (n, m), each column on its declared scale."""
    return np.column_stack([objective.scaled(values[:, j]) for j, objective in enumerate(objectives)])
