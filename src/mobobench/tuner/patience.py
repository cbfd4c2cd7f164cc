"""Ending a search that no longer improves its answer."""

from collections.abc import Iterable, Sequence

from mobobench.core.aim import Aim
from mobobench.core.constraints import Constraint
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials
from mobobench.tuner.leaders import Leaders


def since_improvement(trials: Iterable[Trial], aim: Aim, is_aimed: bool, constraints: Sequence[Constraint]) -> int:
    """How many of a run's evaluations have ended since the last one that is part of its answer.

    With an aim, that is the cheapest model that scored well enough, and its baseline. Without one, it is the front.
    """
    ended = [trial for trial in trials if trial.state != "pending"]
    ended.sort(key=lambda trial: (trial.is_own, trial.ended or 0.0, trial.number))
    leaders = Leaders.of(ended, aim, constraints)
    answer = leaders.front
    if is_aimed and leaders.pick:
        answer = [leaders.pick, leaders.start or answer[0]] if aim.compared else [leaders.pick]
    # A row of the history that is measured again is no find of the search, and no miss.
    latest_first = [trial.number for trial in reversed(ended) if trial.origin not in ("history", "repeat")]
    numbers = {trial.number for trial in answer}
    return next((place for place, number in enumerate(latest_first) if number in numbers), len(latest_first))


class Patience:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._lasts: tuple[Trials | None, int] = None, 0
        """It cannot run out before these trials have so many records. Until then, no front is computed."""

    def has_run_out(self, trials: Trials) -> bool:
        task, (known, records) = self._task, self._lasts
        if task.budget.patience is None or (trials is known and len(trials.records) < records):
            return False
        aim = task.aim or Aim(task.objectives)
        left = task.budget.patience - since_improvement(trials, aim, bool(task.aim), task.constraints)
        self._lasts = trials, len(trials.records) + left
        return left <= 0
