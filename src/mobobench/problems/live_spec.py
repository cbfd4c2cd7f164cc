"""What all problems share whose evaluations really run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.live.processes import Launcher
from mobobench.objective import LiveObjective, Objective
from mobobench.parameters import Parameter, space_of
from mobobench.problems.base import Problem, ProblemSpec
from mobobench.settings import Count
from mobobench.space import Configuration, Space

if TYPE_CHECKING:
    from mobobench.live.problem import Caller


class LiveSpec(ProblemSpec):
    start: list[Configuration] = []
    """Configurations to try first, such as today's default. They count toward the initial design."""
    timeout: Annotated[float, Field(gt=0)] | None = None
    """Seconds after which an evaluation is stopped and has failed."""
    workers: Count = 1
    """How many evaluations of a batch run at once."""
    threads: Count = 1
    """How many threads an evaluation's numerical libraries may use."""
    alone: bool | None = None
    """Keep other jobs off the machine, so that timings are fair. By default, if an objective is a measured time."""

    @property
    def declared_parameters(self) -> list[Parameter]:
        raise NotImplementedError

    @property
    def declared_objectives(self) -> list[LiveObjective]:
        raise NotImplementedError

    def caller(self, launcher: Launcher, data: Path) -> "Caller":
        """`data` is the folder that `prepare` filled."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _start_is_in_the_space(self) -> Self:
        try:
            points = self.start_points(Space(tuple(parameter.encoded() for parameter in self.declared_parameters)))
        except ValueError as error:
            raise InputError(f"start: {error}.") from None
        if len(np.unique(points, axis=0)) < len(points):
            raise InputError("start: a configuration appears twice.")
        return self

    @property
    def targets(self) -> tuple[Objective, ...]:
        return tuple(Objective(**objective.model_dump(exclude={"measured"})) for objective in self.declared_objectives)

    @property
    def runs_alone(self) -> bool:
        return bool(self.measured) if self.alone is None else self.alone

    @property
    def timing_conditions(self) -> str:
        """Where times count, evaluations that shared the machine differently cannot be reused."""
        return f"{self.workers} {self.runs_alone}" if self.measured or self.runs_alone else ""

    @property
    def cores(self) -> int:
        return self.workers * self.threads

    @property
    def megabytes(self) -> int:
        return super().megabytes + 1000 * self.workers

    @property
    def seconds_per_evaluation(self) -> float:
        return self.timeout or 60.0

    def start_points(self, space: Space) -> Array:
        return np.array([space.encode(entry) for entry in self.start]).reshape(-1, len(space.parameters))

    def load(self, folder: Path) -> Problem:
        from mobobench.live.problem import LiveProblem

        launcher, space = Launcher(self.folder, self.threads, self.timeout), space_of(self.declared_parameters)
        return LiveProblem(space, self.declared_objectives, lambda: self.caller(launcher, folder), self.workers)
