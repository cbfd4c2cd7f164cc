"""`occam` on a curve. One model covers configuration and step, from a few steps of each training.

To start x and train it to step s is worth   EHVI(x, s) / cost(x, s)^γ.
To go on from step t is worth the most of    EHVI(x, s) / (cost(x, s) · (1 − t/s))^γ   over all s > t.
A training stops once that is less than a share of what the last start was worth.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mobobench.bayes.acquisition.base import Acquisition
from mobobench.bayes.acquisition.unwarped import RisingMap
from mobobench.bayes.search.batch import Belief
from mobobench.bayes.surrogate.gp import GaussianProcess
from mobobench.core.arrays import Array
from mobobench.core.spaces.stepped import SteppedSpace, TakenAtAnyStep, at_steps
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials
from mobobench.methods.base import Method
from mobobench.methods.composition import Composition, GpSearch
from mobobench.methods.curves.rows import CurveRows, few_steps

_GOLDEN = (5**0.5 - 1) / 2
_TRIALS_PER_START_AHEAD, _MAX_AHEAD = 50, 7
_SHARE = 0.5
"""Under 1, since the last start was the best of thousands, and so is overrated."""
_COST_EXPONENT = 0.5
_MAX_ROWS = 200


@dataclass
class Outlook:
    """What the last search believed, before it counted on the trials under way."""

    gps: list[GaussianProcess]
    acquisition: Acquisition
    warps: list[RisingMap]
    best: Array
    start_worth: float = 0.0


class CurveSearch(Method):
    rows_kind = CurveRows
    design_reach = 1.0
    """The share of a full training, on a log scale, that the design's longest gets."""

    def __init__(self, task: Task, compose: Callable[[Task], Composition]) -> None:
        assert task.curve
        self._task, self._compose, self._last = task, compose, task.curve.max
        self._search: GpSearch | None = None
        self._outlook: Outlook | None = None
        self._queue: list[Array] = []
        self._planned: dict[bytes, float] = {}

    def _begin(self, trials: Trials) -> GpSearch:
        """The steps so far show where curves begin."""
        first = min(
            (step.step for trial in trials for step in trial.steps[:2] if step.step), default=min(1, self._last)
        )
        self._space = SteppedSpace.of(self._task.space, first, self._last)
        self._rows = self.rows_kind(self._task, first, _MAX_ROWS)
        task = replace(self._task, space=self._space, budget=replace(self._task.budget, evaluations=_MAX_ROWS))
        blocks = self._compose(task)

        def acquire(belief: Belief) -> Acquisition:
            acquisition, best = blocks.acquisition(belief), belief.acceptable.min(axis=0)
            warps = list(map(RisingMap.through, belief.observed.scaled.T, belief.targets.T))
            self._outlook = Outlook(belief.surrogate.gps, copy.copy(acquisition), warps, best)
            return acquisition

        return GpSearch(task, replace(blocks, acquisition=acquire))

    def suggest(self, trials: Trials, count: int) -> Array:
        self._queue = [point for point in self._queue if point[:-1] not in trials.taken]
        if len(self._queue) < count:
            # Among hundreds of trials, one more changes the model little. So one search serves the next few too.
            self._plan(trials, count + min(_MAX_AHEAD, trials.inside_count // _TRIALS_PER_START_AHEAD))
        chosen, self._queue = np.array(self._queue[:count]), self._queue[count:]
        outlook = self._outlook
        if len(chosen) and outlook:
            outlook.start_worth = self._worths_at(outlook, chosen[-1:], 0.0)[0]
        self._planned |= {point[:-1].tobytes(): point[-1] for point in chosen}
        return np.array([point[:-1] for point in chosen]).reshape(-1, len(self._task.space.parameters))

    def _plan(self, trials: Trials, count: int) -> None:
        self._search, self._outlook = self._search or self._begin(trials), None
        observed, seen = self._rows.observations(trials, self._planned)
        chosen = self._search.choose(observed, TakenAtAnyStep(trials.taken), count, seen)
        self._queue = list({point[:-1].tobytes(): point for point in chosen}.values())

    def should_stop(self, trials: Trials, trial: Trial) -> bool:
        step, before = trial.step or 0.0, (trial.steps[-2].step or 0.0) if len(trial.steps) > 1 else 0.0
        if trial.origin == "design" and not trial.pauses:
            return step >= self._design_length(trial)
        outlook, share = self._outlook, self._share_to_go_on(trials, trial)
        if not (outlook and share):
            return False
        ahead = self._ahead(step)
        if not 0 < len(ahead) < len(self._ahead(before)):  # It decides once at each of the space's steps.
            return False
        points, values, counts = self._rows.of(trials, trial)
        targets = np.column_stack([warp(column) for warp, column in zip(outlook.warps, values.T, strict=True)])
        if counts[-1] and self._sets_a_record(targets, outlook):
            return False
        known, embed = few_steps(len(points)), outlook.gps[0].kernel.embed
        seen, inputs = np.split(embed(np.vstack([points[known], at_steps(trials.point(trial), ahead)])), [len(known)])
        predictions = [gp.predict_given(inputs, seen, y[known]) for gp, y in zip(outlook.gps, targets.T, strict=True)]
        acquisition = copy.copy(outlook.acquisition)
        if counts.any():  # It must improve on its own steps too.
            acquisition.add(points[counts], targets[counts], np.zeros_like(targets[counts]))
        worth = self._worths(acquisition, np.stack(predictions, axis=1), ahead, step).max()
        return bool(worth < share * outlook.start_worth)

    def _design_length(self, trial: Trial) -> float:
        """They spread evenly on a log scale, so that the model sees all."""
        first, share = next((one.step for one in trial.steps if one.step), self._last), (trial.number - 1) * _GOLDEN
        longest = self._last * (first / self._last) ** (1 - self.design_reach)
        return float(longest * (first / longest) ** (share % 1))

    def _share_to_go_on(self, trials: Trials, trial: Trial) -> float:
        """Of the last start's worth."""
        return _SHARE

    def _ahead(self, done: float) -> Array:
        return self._space.steps[self._space.steps > done * (1 + 1e-9)]

    def _sets_a_record(self, targets: Array, outlook: Outlook) -> bool:
        """The best model so far goes on while it improves, since the GP may have seen no training so long."""
        quality = self._task.quality
        return bool(targets[-1, quality] < targets[:-1, quality].min(initial=outlook.best[quality]))

    def _worths_at(self, outlook: Outlook, points: Array, done: Array | float) -> Array:
        predictions = np.stack([gp.predict(gp.kernel.embed(points)) for gp in outlook.gps], axis=1)
        return self._worths(outlook.acquisition, predictions, points[:, -1], done)

    def _worths(self, acquisition: Acquisition, predictions: Array, steps: Array, done: Array | float) -> Array:
        """Where the cost is no objective, the acquisition leaves it out, and all steps count as equally long."""
        task = self._task
        is_discounted = task.cost_objective is not None and task.objectives[task.cost_objective].scale == "log"
        left = 1 - done / steps if is_discounted else steps - done
        scores = acquisition.score(*predictions)
        return (np.exp(scores) if acquisition.is_logarithm else scores) / left**_COST_EXPONENT
