"""Which of the trainings' steps a model sees: a few of each, and no more than it can handle quickly."""

import math
from bisect import bisect_left
from collections.abc import Mapping

import moocore
import numpy as np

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

    def _places(self, trial: Trial) -> list[int]:
        return few_steps(len(trial.outcomes))

    def _part(self, rows: Indices, ranks: Array) -> Indices:
        """The best half, and an even part of the others."""
        best, others = np.split(rows[np.argsort(ranks, kind="stable")], [self._max_rows // 2])
        return np.concatenate([best, evenly(others, self._max_rows // 2)])

    def _chosen(self, good: list[Trial]) -> tuple[Array, list[dict[str, float]], int]:
        """A few steps of each curve, and the front."""
        if not good:
            return np.empty(0), [], 0
        points, values, counts = map(np.concatenate, zip(*(self._ended[trial.number] for trial in good), strict=True))
        lengths = [len(trial.outcomes) for trial in good]
        starts = np.cumsum(lengths) - lengths
        rows = np.concatenate([start + self._places(trial) for start, trial in zip(starts, good, strict=True)])
        seen = len(rows)
        if seen > self._max_rows:
            ranks = moocore.pareto_rank(values[rows]) if values.shape[1] > 1 else values[rows, 0]
            rows = self._part(rows, ranks)
        front = np.flatnonzero(counts)
        if len(front):
            front = front[moocore.is_nondominated(values[front])]
            rows = np.union1d(rows, evenly(front[np.argsort(values[front, 0], kind="stable")], _MAX_FRONT))
        owners = np.searchsorted(starts, rows, side="right") - 1
        self.shown = {good[owner].number for owner in owners}
        results = [good[owner].outcomes[row - starts[owner]].values for row, owner in zip(rows, owners, strict=True)]
        return points[rows], results, seen


class PlannedRows(CurveRows):
    """It shows the step for which a training was chosen. A model that never sees its mistake repeats it for ever."""

    def __init__(self, task: Task, first: float, max_rows: int) -> None:
        super().__init__(task, first, max_rows)
        self._plans: dict[int, set[float]] = {}
        """Those steps, by the trial's number."""

    def observations(self, trials: Trials, planned: Mapping[bytes, float]) -> tuple[Observations, int]:
        for trial in filter(trials.is_inside, trials):
            if plan := planned.get(trials.point(trial).tobytes()):
                self._plans.setdefault(trial.number, set()).add(plan * (1 - 1e-9))
        return super().observations(trials, planned)

    def _places(self, trial: Trial) -> list[int]:
        if trial.origin != "method" or trial.number not in self._plans:
            return super()._places(trial)
        steps, last = trial.steps, len(trial.outcomes) - 1
        places = (bisect_left(steps, plan, key=lambda report: report.step or 0.0) for plan in self._plans[trial.number])
        return sorted({last, *(min(place, last) for place in places)})

    def _part(self, rows: Indices, ranks: Array) -> Indices:
        """A third each: the latest, the best of the others, and an even part of the rest."""
        third = self._max_rows // 3
        best, others = np.split(rows[np.argsort(ranks[:-third], kind="stable")], [third])
        return np.concatenate([rows[-third:], best, evenly(others, third)])
