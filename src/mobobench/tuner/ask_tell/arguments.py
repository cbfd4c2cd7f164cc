"""What `Optimizer` is given, checked as a study file is."""

from typing import Annotated, Literal

from pydantic import Field

from mobobench.core.aim import Aim
from mobobench.core.budget import Budget
from mobobench.core.constraints import Constraints, check_names
from mobobench.core.curve import Curve
from mobobench.core.errors import InputError
from mobobench.core.objectives import MAX_OBJECTIVES, Objective
from mobobench.core.settings import Count, Seed, Settings, choose
from mobobench.core.spaces.parameters import Parameters, space_of
from mobobench.core.spaces.space import Space
from mobobench.core.task import Task
from mobobench.core.values import Configuration
from mobobench.methods.registry import MethodEntry
from mobobench.tuner.earlier.search import Places


class Arguments(Settings):
    parameters: Parameters
    objectives: Annotated[list[Objective], Field(min_length=1, max_length=MAX_OBJECTIVES)]
    require: list[str]
    constraints: Constraints
    curve: Curve | None
    method: MethodEntry
    evaluations: Count
    initial: Count
    seed: Seed
    cost: str | None
    start: list[Configuration]
    aim: Literal["cheapest", "front"] | None
    learn_from: Places

    def task(self) -> Task:
        names = [objective.name for objective in self.objectives]
        costly = names.index(choose("objective", self.cost, names)) if self.cost else None
        budget = Budget(max(self.evaluations, self.initial + 1), self.initial)
        check_names(self.objectives, self.constraints, self.curve)
        space, constraints = space_of(self.parameters, self.require), tuple(self.constraints)
        _check_start(space, self.start)
        return Task(
            space,
            tuple(self.objectives),
            budget,
            self.seed,
            cost_objective=costly,
            constraints=constraints,
            curve=self.curve,
            aim=Aim.of(self.objectives, self.start, self.aim, implied=bool(self.start)),
        )


def _check_start(space: Space, start: list[Configuration]) -> None:
    try:
        points = {space.encode(configuration).tobytes() for configuration in start}
    except ValueError as error:
        raise InputError(f"start: {error}.") from None
    if len(points) < len(start):
        raise InputError("start: a configuration appears twice.")
