"""Which of the trainings' steps a model sees: a few of each, and no more than it can handle quickly."""

import math
from collections.abc import Mapping

import moocore
import numpy as np

from mobobench.bayes.surrogate.transforms import spread
from mobobench.core.arrays import Array, Indices, evenly
from mobobench.core.constraints import is_feasible
from mobobench.core.objectives import PENALTY, minimized, scaled, within_limits
from mobobench.core.observations import Observations
from mobobench.core.spaces.stepped import at_steps
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials, values_of

_MAX_FRONT = 40


def few_steps(length: int) -> list[int]:
    """The places of the first, the last, and the one halfway on a log scale.

    >>> few_steps(1), few_steps(3), few_steps(50)
    ([0], [0, 2], [0, 6, 49])
    """
    return sorted({0, math.isqrt(length) - 1, length - 1})


class CurveRows:
    def __init__(self, task: Task, first: float, max_rows: int) -> None:
        assert task.curve
        self._task, self._first, self._last, self._max_rows = task, first, task.curve.max, max_rows
        self._ended: dict[int, tuple[Array, Array, Indices]] = {}
        self._read: dict[int, tuple[int, int]] = {}
        """How many steps and pauses each had when it was last read."""
        self.shown: set[int] = set()
        """The numbers of the trials that have a row in the last observations."""

    def of(self, trials: Trials, trial: Trial) -> tuple[Array, Array, Indices]:
        """For each step: its point, its objectives on their scales, and whether it may be on the front."""
        objectives, results = self._task.objectives, [report.values for report in trial.outcomes]
        steps = np.array([self._last if report.step is None else report.step for report in trial.outcomes])
        values = minimized(values_of(results, objectives), objectives)
        counts = within_limits(values, objectives)
        if self._task.constraints:
            counts &= np.array([is_feasible(result, self._task.constraints) for result in results], dtype=bool)
        points = at_steps(trials.point(trial), np.maximum(steps, self._first / 2))  # A log scale has no step 0.
        return points, scaled(values.clip(-PENALTY, PENALTY), objectives), counts

    def observations(self, trials: Trials, planned: Mapping[bytes, float]) -> tuple[Observations, int]:
        """And how many rows they were chosen from. `planned` has the step at which each pending point is expected."""
        ended = list(filter(trials.is_inside, trials.measured))
        for trial in ended:
            extent = len(trial.outcomes), len(trial.pauses)
            if self._read.get(trial.number) != extent:
                self._ended[trial.number], self._read[trial.number] = self.of(trials, trial), extent
        points, results, seen = self._chosen([trial for trial in ended if trial.outcomes])
        failed = [
            np.append(trials.point(trial), min(self._last, max(self._first, 1.5 * (trial.step or 0.0))))
            for trial in ended[-self._max_rows :]
            if trial.state == "failed"
        ]
        waiting = [trials.point(trial) for trial in trials.pending.values()]
        pending = [np.append(point, planned.get(point.tobytes(), self._last)) for point in waiting]
        width = len(self._task.space.parameters) + 1
        stacked = [np.reshape(rows, (-1, width)) for rows in ([*points, *failed], pending)]
        return trials.observed(stacked[0], [True] * len(points) + [False] * len(failed), results, stacked[1]), seen

    def record(self) -> tuple[int, int] | None:
        """The trial's number and the step's place of the best quality in the last observations."""
        qualities = {
            number: np.where(counts, values[:, self._task.quality], np.inf)
            for number, (_, values, counts) in self._ended.items()
            if counts.any()
        }
        best = min(qualities, key=lambda number: qualities[number].min(), default=None)
        return None if best is None else (best, int(qualities[best].argmin()))

    def _telling_steps(self, values: Array, deviations: Array) -> list[int]:
        """Where trainings are resumed for a front in cost: the last step, and the best trade-off."""
        task = self._task
        if task.resumes and not task.aim and task.cost_objective is not None and len(task.objectives) > 1:
            return sorted({int((values / deviations).sum(axis=1).argmin()), len(values) - 1})
        return few_steps(len(values))

    def _chosen(self, good: list[Trial]) -> tuple[Array, list[dict[str, float]], int]:
        """A few steps of each curve, and the front. Of too many, the best half and an even part of the others."""
        if not good:
            return np.empty(0), [], 0
        points, values, counts = map(np.concatenate, zip(*(self._ended[trial.number] for trial in good), strict=True))
        lengths = [len(trial.outcomes) for trial in good]
        starts = np.cumsum(lengths) - lengths
        curves, deviations = np.split(values, starts[1:]), spread(values)
        rows = np.concatenate(
            [start + self._telling_steps(own, deviations) for start, own in zip(starts, curves, strict=True)]
        )
        seen = len(rows)
        if seen > self._max_rows:
            ranks = moocore.pareto_rank(values[rows]) if values.shape[1] > 1 else values[rows, 0]
            best, others = np.split(rows[np.argsort(ranks, kind="stable")], [self._max_rows // 2])
            rows = np.concatenate([best, evenly(others, self._max_rows // 2)])
        front = np.flatnonzero(counts)
        if len(front):
            front = front[moocore.is_nondominated(values[front])]
            rows = np.union1d(rows, evenly(front[np.argsort(values[front, 0], kind="stable")], _MAX_FRONT))
        owners = np.searchsorted(starts, rows, side="right") - 1
        self.shown = {good[owner].number for owner in owners}
        results = [good[owner].outcomes[row - starts[owner]].values for row, owner in zip(rows, owners, strict=True)]
        return points[rows], results, seen
