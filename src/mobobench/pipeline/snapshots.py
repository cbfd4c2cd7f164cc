"""What a GP method believed at a few steps of a run on one parameter, found by replaying the run."""

import numpy as np

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.unwarped import RisingMap
from mobobench.arrays import Array
from mobobench.loop import Step, minimized_outcomes
from mobobench.methods.base import MethodSpec
from mobobench.methods.gp import GpMethod, GpSearcher
from mobobench.pipeline.runs import Snapshot
from mobobench.surrogate.model import Model
from mobobench.task import Task

_STEPS = (0, 2, 5, 10, 20)
_POINTS = 200


def snapshots(method: MethodSpec, task: Task, steps: list[Step]) -> list[Snapshot]:
    space = task.space
    if not isinstance(method, GpMethod):
        return []
    run = GpSearcher(method, task)
    grid = np.unique(space.from_unit(np.linspace(0, 1, 2 * _POINTS)[:, None]), axis=0)
    taken: dict[int, Snapshot | None] = {}
    for number, step in enumerate(steps[: _STEPS[-1] + 1]):
        run.tell(step.points, minimized_outcomes(step.outcomes, task))

        def watch(model: Model, acquisition: Acquisition, number: int = number) -> None:
            if number in _STEPS and number not in taken:
                taken[number] = _snapshot(run, model, acquisition, grid, number)

        run.watcher = watch
        if len(run.history.all_points) < space.size:
            run.ask(task.budget.batch)
    return [snapshot for snapshot in taken.values() if snapshot]


def _snapshot(run: GpSearcher, model: Model, acquisition: Acquisition, grid: Array, step: int) -> Snapshot | None:
    """None where the first GP models no one objective, as with a weighted sum."""
    values = run.history.scaled
    targets = model.gps[0].targets[: len(values)]
    order = np.argsort(targets.round(9), kind="stable")
    column = next((j for j in range(values.shape[1]) if (np.diff(values[order, j]) >= -1e-7).all()), None)
    if column is None:
        return None
    objective, (mean, sd) = run.task.objectives[column], (part[0] for part in model.predict(grid))
    curves = objective.sign * RisingMap.through(targets, values[:, column])(
        np.array([mean, mean - 2 * sd, mean + 2 * sd])
    )
    center, *edges = np.exp(curves) if objective.scale == "log" else curves
    scores = acquisition.score(*model.predict(grid))
    return Snapshot(
        step=step,
        objective=column,
        codes=grid[:, 0].tolist(),
        mean=center.tolist(),
        low=np.minimum(*edges).tolist(),
        high=np.maximum(*edges).tolist(),
        acquisition=(np.exp(scores) if acquisition.is_logarithm else scores).tolist(),
    )
