"""Ask and tell, for a loop of your own."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationError

from mobobench.analysis.scale import on_front
from mobobench.errors import InputError
from mobobench.objective import MAX_OBJECTIVES, Objective, minimized, read_values
from mobobench.parameters import Parameters, space_of
from mobobench.search.history import History, Visited
from mobobench.search.sampling import sampler
from mobobench.settings import Count, Seed, Settings, choose, explain
from mobobench.space import Configuration
from mobobench.study import MethodEntry
from mobobench.task import Budget, Task


class _Arguments(Settings):
    parameters: Parameters
    objectives: Annotated[list[Objective], Field(min_length=1, max_length=MAX_OBJECTIVES)]
    method: MethodEntry
    evaluations: Count
    initial: Count
    seed: Seed
    cost: str | None


class Optimizer:
    """Any method of a study, driven from Python. Arguments take the forms that a study file does.

    >>> optimizer = Optimizer([{"name": "x", "low": 0, "high": 1}], [{"name": "error"}], evaluations=20)
    >>> for _ in range(20):
    ...     batch = optimizer.ask()
    ...     optimizer.tell(batch, [{"error": (p["x"] - 0.3) ** 2} for p in batch])
    >>> (best, result), = optimizer.front()
    >>> round(best["x"], 2)
    0.3
    """

    def __init__(
        self,
        parameters: Sequence[Mapping[str, Any]],
        objectives: Sequence[Mapping[str, Any] | str],
        method: Mapping[str, Any] | str = "occam",
        *,
        evaluations: int = 100,
        initial: int = 10,
        seed: int = 0,
        cost: str | None = None,
    ) -> None:
        """`evaluations` is how many you plan, by which a method paces itself. The first `initial` are Sobol points.

        `cost` names the objective that grows with an evaluation's cost, for methods that save on it.
        """
        given = {"parameters": parameters, "objectives": objectives, "method": method, "cost": cost}
        try:
            checked = _Arguments.model_validate(given | {"evaluations": evaluations, "initial": initial, "seed": seed})
        except ValidationError as error:
            raise InputError(explain(error)) from None
        budget = Budget(initial=checked.initial, steps=max(1, checked.evaluations - checked.initial), batch=1)
        names = [objective.name for objective in checked.objectives]
        costly = names.index(choose("objective", checked.cost, names)) if checked.cost else None
        space = space_of(checked.parameters)
        self._task = task = Task(space, tuple(checked.objectives), budget, checked.seed, cost_objective=costly)
        if reason := checked.method.declines(task.objectives, costly):
            raise InputError(f"{checked.method.name} cannot serve this problem: {reason}.")
        checked.method.check(task.objectives, budget)
        checked.method.import_libraries()
        self._searcher, self._history = checked.method.start(task), History(task)
        self._visited = Visited(task.space)
        self._design = sampler("sobol", task, self._visited)

    def ask(self, count: int = 1) -> list[Configuration]:
        """`count` configurations to evaluate, or fewer when a finite space runs out."""
        if not (count := int(min(count, self._visited.remaining))):
            return []
        starting = len(self._history.all_points) < self._task.budget.initial
        self._visited.add(points := self._design.draw(count) if starting else self._searcher.ask(count))
        return [self._task.space.decode(point) for point in points]

    def tell(self, configurations: Sequence[Configuration], results: Sequence[Mapping[str, float] | None]) -> None:
        """A dict of objective values for each configuration. None or NaN marks a failure."""
        if len(configurations) != len(results):
            raise InputError(f"tell got {len(configurations)} configurations, but {len(results)} results.")
        objectives = self._task.objectives
        points = np.array([self._task.space.encode(configuration) for configuration in configurations])
        values = np.full((len(results), len(objectives)), math.nan)
        for row, result in zip(values, results, strict=True):
            if result is not None:
                with suppress(ArithmeticError):
                    row[:] = read_values(result, objectives)
        if len(points):
            self._visited.add(points)
            self._history.add(points, minimized(values, objectives))
            self._searcher.tell(points, minimized(values, objectives))

    def front(self) -> list[tuple[Configuration, dict[str, float]]]:
        """The best trade-offs so far, within the limits, from the best first objective to the worst."""
        objectives, history = self._task.objectives, self._history
        values = minimized(history.values, objectives)
        rows = sorted(np.flatnonzero(on_front(values, objectives)), key=lambda row: history.values[row, 0])
        names = [objective.name for objective in objectives]
        return [
            (self._task.space.decode(history.points[row]), dict(zip(names, values[row].tolist(), strict=True)))
            for row in rows
        ]
