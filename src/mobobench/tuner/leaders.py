"""The models that lead a search, by their scores alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from mobobench.core.aim import Aim
from mobobench.core.constraints import Constraint
from mobobench.core.trial import Trial
from mobobench.core.trials import front_of, values_of
from mobobench.core.values import identity
from mobobench.tuner.pick import default_pick, good_enough


@dataclass(frozen=True)
class Leaders:
    front: list[Trial]
    good_enough: list[Trial]
    """Those of `front` that lose no more than is allowed."""
    pick: Trial | None
    start: Trial | None

    @classmethod
    def of(cls, trials: Iterable[Trial], aim: Aim, constraints: Sequence[Constraint]) -> Self:
        """For a search of the whole front, `aim` has its objectives and start all the same."""
        trials, objectives = current(trials), aim.objectives
        start = next((trial for trial in trials if trial.state == "ok" and aim.is_start(trial.configuration)), None)
        front = front_of(trials, objectives, constraints)
        if not front:
            return cls([], [], None, start)
        values = values_of([trial.values for trial in front], objectives)
        baseline = [start.values[objective.name] for objective in objectives] if start else []
        enough = [front[row] for row in good_enough(values, objectives, baseline)]
        return cls(front, enough, front[default_pick(values, objectives, baseline) or 0], start)


def current(trials: Iterable[Trial]) -> list[Trial]:
    """Without the rows of a history that were measured again."""
    trials = list(trials)
    repeated = {identity(trial.configuration) for trial in trials if trial.origin == "repeat"}
    return [trial for trial in trials if trial.is_own or identity(trial.configuration) not in repeated]
