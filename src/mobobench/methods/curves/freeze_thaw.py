"""`occam` where a stopped training can go on: freeze-thaw.

Starts and resumptions are valued as in `search.py`, and compete. Since a stop can be undone, the design is short.
"""

from collections.abc import Callable

import numpy as np

from mobobench.core.arrays import Array
from mobobench.core.spaces.stepped import at_steps
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials
from mobobench.methods.composition import Composition
from mobobench.methods.curves.rows import PlannedRows, few_steps
from mobobench.methods.curves.search import CurveSearch, Outlook

_TRIALS_PER_CHOICE_AHEAD, _MAX_AHEAD = 25, 7
_SHARE_TO_RESUME = 0.7
"""Above the share at which it stops, so that a training is not paused and resumed at every step."""
_SHARE_WITHIN_PLAN, _GRACE = 0.3, 0.3
"""Short of its planned step it takes less to go on, and nothing during the first part of the way."""
_WITH_NO_START_LEFT = 0.25
"""The share of its worth at which a start counts that may not be made."""


class FreezeThaw(CurveSearch):
    resumes = True
    rows_kind = PlannedRows
    design_reach = 0.5

    def __init__(self, task: Task, compose: Callable[[Task], Composition]) -> None:
        super().__init__(task, compose)
        self._start_worth = 0.0
        self._pauses: dict[int, int] = {}
        """By number, how many pauses a trial had once this method last resumed it."""

    def suggest(self, trials: Trials, count: int) -> Array:
        paused = {trials.point(trial).tobytes(): trial for trial in trials.paused()}
        self._queue = [
            point for point in self._queue if point[:-1].tobytes() in paused or point[:-1] not in trials.taken
        ]
        if len(self._queue) < count:
            size = count + min(_MAX_AHEAD, trials.inside_count // _TRIALS_PER_CHOICE_AHEAD)
            resumptions = self._plan_both(trials, size, start_share=1.0)
            self._queue = [*resumptions[: max(1, size // 2)], *self._queue][:size]
        chosen, self._queue = self._queue[:count], self._queue[count:]
        for point in chosen:
            self._commit(point, paused.get(point[:-1].tobytes()))
        return np.array([point[:-1] for point in chosen]).reshape(-1, len(self._task.space.parameters))

    def suggest_resuming(self, trials: Trials, count: int) -> list[Trial]:
        paused = {trials.point(trial).tobytes(): trial for trial in trials.paused()}
        points = self._plan_both(trials, 1, _WITH_NO_START_LEFT)
        self._queue = []
        if not points and self._outlook:
            # Whatever the model believes, the best training goes on if it was still improving.
            record = self._rows.record()
            leaders = [trial for trial in paused.values() if (trial.number, len(trial.steps) - 1) == record]
            points = [np.append(trials.point(trial), self._ahead(trial.step or 0.0)[0]) for trial in leaders]
        for point in points[:count]:
            self._commit(point, paused[point[:-1].tobytes()])
        return [paused[point[:-1].tobytes()] for point in points[:count]]

    def _commit(self, point: Array, resumed: Trial | None) -> None:
        self._planned[point[:-1].tobytes()] = point[-1]
        if resumed:
            self._pauses[resumed.number] = len(resumed.pauses) + 1

    def _plan_both(self, trials: Trials, starts: int, start_share: float) -> list[Array]:
        """It queues the starts, and returns the resumptions that are worth more, the best first."""
        self._plan(trials, starts)
        outlook = self._outlook
        if not outlook:
            return []
        points, worths = self._resumptions(trials, outlook)
        if self._queue:
            self._start_worth = float(self._worths_at(outlook, self._queue[0][None], 0.0)[0])
        # A finite space may have had no start left to compare with.
        self._start_worth = self._start_worth or worths.max(initial=0.0)
        outlook.start_worth = start_share * self._start_worth
        best: dict[bytes, Array] = {}
        for row in np.argsort(-worths, kind="stable")[: np.sum(worths > _SHARE_TO_RESUME * outlook.start_worth)]:
            best.setdefault(points[row, :-1].tobytes(), points[row])
        return list(best.values())

    def _resumptions(self, trials: Trials, outlook: Outlook) -> tuple[Array, Array]:
        """A few later steps of each paused training that the model has seen, and what each is worth."""
        points, done = [], []
        for trial in trials.paused():
            if trial.number in self._rows.shown and len(ahead := self._ahead(trial.step or 0.0)):
                points.append(at_steps(trials.point(trial), ahead[few_steps(len(ahead))]))
                done += [trial.step] * len(points[-1])
        if not points:
            return np.empty((0, 0)), np.empty(0)
        return np.vstack(points), self._worths_at(outlook, np.vstack(points), np.array(done))

    def _share_to_go_on(self, trials: Trials, trial: Trial) -> float:
        if self._pauses.get(trial.number, 0) != len(trial.pauses):  # Not its choice, as after a higher `curve.max`.
            return 0.0
        if len(trial.steps) < 2:  # One step shows no slope.
            return 0.0
        way = (trial.step or 0.0) / self._planned.get(trials.point(trial).tobytes(), self._last)
        if way >= 1 - 1e-9:
            return super()._share_to_go_on(trials, trial)
        return _SHARE_WITHIN_PLAN if way >= _GRACE else 0.0
