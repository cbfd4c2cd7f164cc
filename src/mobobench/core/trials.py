"""A run's log of trials: the only state that it needs in order to go on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from mobobench.core.arrays import Array
from mobobench.core.constraints import Constraint, is_feasible, violations
from mobobench.core.objectives import PENALTY, Objective, minimized, on_front
from mobobench.core.observations import Observations
from mobobench.core.spaces.points import PointSet
from mobobench.core.spaces.space import Space
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.values import Configuration


class Trials:
    """Records are only added. A trial's latest record is its state, and iterating gives those by number."""

    def __init__(self, task: Task, records: Iterable[Trial] = ()) -> None:
        self._task = task
        self.records: list[Trial] = []
        self._latest: dict[int, Trial] = {}
        self._points: dict[int, Array] = {}
        self.pending: dict[int, Trial] = {}
        self.stranded: dict[int, Trial] = {}
        """Both by number. A stranded trial is pending outside today's space, so it is not offered again."""
        self.taken = PointSet()
        """The points of all trials, so that none is proposed again."""
        self.slice: Space | None = None
        """The part of the space that is searched, while parameters are held."""
        self.last_number = self.last_batch = 0
        self.ended_count, self.ended_cost, self.clock = 0, 0.0, 0.0
        """Of the run's own trials: how many have ended, at what cost, and when the last one did."""
        for trial in records:
            self.add(trial)

    def add(self, trial: Trial) -> None:
        if (earlier := self._latest.get(trial.number)) is not None:
            self._tally(earlier, -1)
        elif (point := self._encode(trial)) is not None:
            self._points[trial.number] = point
            self.taken.add(point)
        self.records.append(trial)
        self._latest[trial.number] = trial
        self._tally(trial, +1)
        waiting = self.pending if self.is_inside(trial) else self.stranded
        waiting.pop(trial.number, None)
        if trial.state == "pending":
            waiting[trial.number] = trial
        self.last_number = max(self.last_number, trial.number)
        self.last_batch = max(self.last_batch, trial.batch, *(pause.resumed_in for pause in trial.pauses))

    def note_progress(self, trial: Trial) -> None:
        """A pending trial has more steps. They enter the log when it ends."""
        self._latest[trial.number] = trial
        if trial.number in self.pending:
            self.pending[trial.number] = trial

    @property
    def spent_cost(self) -> float:
        """With the steps so far of the trials under way."""
        return self.ended_cost + sum(trial.spent for trial in self.pending.values() if trial.steps)

    @property
    def progress(self) -> float:
        """From 0 after the initial design to 1 at the budget's end."""
        budget, spent = self._task.budget, self.ended_count + len(self.pending)
        share = (spent - budget.initial) / max(1, budget.evaluations - budget.initial)
        by_cost = self.ended_cost / budget.cost if budget.cost and not budget.batch else 0.0
        return min(1.0, max(0.0, share, by_cost, self.clock / budget.deadline))

    def _tally(self, trial: Trial, sign: int) -> None:
        if trial.is_own and trial.state != "pending":
            self.ended_count += sign
            self.ended_cost += sign * trial.spent
            self.clock = max(self.clock, trial.ended or 0.0)
        if trial.pauses:
            self.clock = max(self.clock, trial.pauses[-1].ended or 0.0)

    def __iter__(self) -> Iterator[Trial]:
        return (self._latest[number] for number in sorted(self._latest))

    def __getitem__(self, number: int) -> Trial:
        return self._latest[number]

    def is_inside(self, trial: Trial) -> bool:
        """Whether it lies in today's space."""
        return trial.number in self._points

    def would_be_inside(self, trial: Trial) -> bool:
        return self._encode(trial) is not None

    def _encode(self, trial: Trial) -> Array | None:
        try:
            return self._task.space.encode(trial.configuration)
        except ValueError:  # The space may have changed since the trial was made.
            return None

    @property
    def inside_count(self) -> int:
        return len(self._points)

    def point(self, trial: Trial) -> Array:
        return self._points[trial.number]

    def as_given(self, trial: Trial) -> Trial:
        """With the space's own values. A log has only their likeness in JSON, and may have inactive ones."""
        if not self.is_inside(trial):
            return trial
        return replace(trial, configuration=self._task.space.decode(self.point(trial)))

    def as_given_configuration(self, configuration: Configuration) -> Configuration:
        point = self._encode(Trial(0, configuration, "check"))
        return configuration if point is None else self._task.space.decode(point)

    @property
    def ended(self) -> list[Trial]:
        return [trial for trial in self if trial.state != "pending"]

    @property
    def measured(self) -> list[Trial]:
        """Those that have ended, and those that were resumed, as of their last pause."""
        return [ended for trial in self if (ended := trial.last_ended)]

    @property
    def unended(self) -> list[Trial]:
        return [*self.pending.values(), *self.stranded.values()]

    def paused(self) -> list[Trial]:
        """Those that can be resumed."""
        curve = self._task.curve
        if not (curve and self._task.resumes):
            return []
        return [trial for trial in self if trial.can_resume(curve) and trial.is_own and self.is_inside(trial)]

    def front(self) -> list[Trial]:
        return front_of(self, self._task.objectives, self._task.constraints)

    def observations(self) -> Observations:
        # By number within a batch, so that it does not matter which worker happened to be first.
        ended = sorted(filter(self.is_inside, self.ended), key=lambda trial: trial.known_from)
        good = [trial.values for trial in ended if trial.has_result]
        return self.observed(
            self._stacked(ended), [trial.has_result for trial in ended], good, self._stacked(self.pending.values())
        )

    def observed(
        self, ended: Array, succeeded: list[bool], results: list[dict[str, float]], pending: Array
    ) -> Observations:
        objectives, constraints = self._task.objectives, self._task.constraints
        return Observations(
            objectives=objectives,
            ended=ended,
            succeeded=np.array(succeeded, dtype=bool),
            values=_without_penalties(minimized(values_of(results, objectives), objectives)),
            violations=_without_penalties(np.array([violations(result, constraints) for result in results], ndmin=2)),
            pending=pending[self.slice.matching(pending)] if self.slice else pending,
            spent=self.ended_count + len(self.pending),
            progress=self.progress,
            baseline=self._baseline(),
            slice=self.slice,
        )

    def start(self) -> Trial | None:
        """The aim's, if it has ended well. Today's measurement comes before one of the history."""
        aim = self._task.aim
        if not (aim and aim.start):
            return None
        starts = (trial for trial in self if trial.state == "ok" and aim.is_start(trial.configuration))
        return min(starts, key=lambda trial: not trial.is_own, default=None)

    def _baseline(self) -> Array | None:
        start, objectives = self.start(), self._task.objectives
        if start is None:
            return None
        (values,) = minimized(values_of([start.values], objectives), objectives)
        return values if (np.abs(values) < PENALTY).all() else None

    def _stacked(self, trials: Iterable[Trial]) -> Array:
        return np.array([self.point(trial) for trial in trials]).reshape(-1, len(self._task.space.parameters))


def front_of(
    trials: Iterable[Trial], objectives: Sequence[Objective], constraints: Sequence[Constraint]
) -> list[Trial]:
    """The best trade-offs within the limits and constraints, from the best first objective to the worst.

    A curve comes once for each of its steps among them, cut off after that step.
    """
    good = [
        (trial, place, report.values)
        for trial in trials
        for place, report in enumerate(trial.outcomes, start=1)
        if is_feasible(report.values, constraints)
    ]
    values = values_of([result for *_, result in good], objectives)
    rows = sorted(np.flatnonzero(on_front(values, objectives)), key=lambda row: objectives[0].sign * values[row, 0])
    best = [good[row] for row in rows]
    return [trial.with_steps(trial.steps[:place], "ok") if trial.steps else trial for trial, place, _ in best]


def values_of(results: list[dict[str, float]], objectives: Sequence[Objective]) -> Array:
    return np.array([[result[o.name] for o in objectives] for result in results]).reshape(-1, len(objectives))


def _without_penalties(values: Array) -> Array:
    """A penalty becomes a little larger in size than its column's other values, which it would otherwise dwarf."""
    for column in values.T:
        if (is_penalty := np.abs(column) >= PENALTY).any():
            others = np.abs(column[~is_penalty])
            column[is_penalty] = np.sign(column[is_penalty]) * 1.1 * (others.max() if others.any() else 1.0)
    return values
