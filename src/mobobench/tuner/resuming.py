"""The trainings that go on whatever the method, and use no evaluation: those that a lower `curve.max` cut short."""

import numpy as np

from mobobench.core.constraints import is_feasible
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials

_BEST = 3
_LATE = 0.75
"""A training whose steps on the front all came before this share of its length has stopped paying."""


def cut_short(task: Task, trials: Trials) -> list[Trial]:
    """The `start`, the best few, and those with a late step on the front.

    It follows from the trials alone, so a search that has none left has none when it is run again.
    """
    paused = trials.paused()
    starts = [trial for trial in paused if trial.origin == "start"]
    capped = [trial for trial in paused if trial.origin != "start" and trial.step == trial.max_step]
    if not capped:
        return starts
    late = [model for model in trials.front() if (model.step or 0) >= _LATE * (trials[model.number].step or 0)]
    promising = {trial.number for trial in [*_best(task, trials), *late]}
    return starts + [trial for trial in capped if trial.number in promising]


def _best(task: Task, trials: Trials) -> list[Trial]:
    quality = task.objectives[task.quality]

    def lowest(trial: Trial) -> float:
        results = [report.values for report in trial.steps if is_feasible(report.values, task.constraints)]
        return min((quality.sign * result[quality.name] for result in results), default=np.inf)

    return sorted((trial for trial in trials if lowest(trial) < np.inf), key=lowest)[:_BEST]
