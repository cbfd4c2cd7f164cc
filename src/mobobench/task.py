"""Everything that a method may know about a run before it starts."""

import zlib
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from mobobench.errors import InputError
from mobobench.objective import Objective
from mobobench.settings import Count, Settings
from mobobench.space import Space

MAX_EVALUATIONS = 100_000

Design = Literal["sobol", "random"]


class Budget(Settings):
    """How much one run may evaluate: `initial` + `steps` × `batch` configurations."""

    initial: Count = 10
    """The size of the initial design, which all methods share for a seed."""
    steps: Count = 25
    """How often a method is asked for more."""
    batch: Count = 4
    """How many configurations it proposes each time."""
    cost: Annotated[float, Field(gt=0)] | None = None
    """Start no further evaluation once a run's `search_cost` has reached this."""

    @property
    def evaluations(self) -> int:
        return self.initial + self.steps * self.batch

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.evaluations > MAX_EVALUATIONS:
            raise InputError(f"{self.evaluations:,} evaluations a run are past the limit of {MAX_EVALUATIONS:,}.")
        return self


@dataclass(frozen=True)
class Task:
    """One run, as its method sees it. It holds no value of any objective."""

    space: Space
    objectives: tuple[Objective, ...]
    budget: Budget
    seed: int
    problem: str = ""
    design: Design = "sobol"
    cost_objective: int | None = None
    """The objective, if any, that is also what an evaluation costs."""

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream that depends on the problem's name, the seed and the purpose, and on nothing else."""
        return np.random.default_rng([self.seed, zlib.crc32(self.problem.encode()), zlib.crc32(purpose.encode())])
