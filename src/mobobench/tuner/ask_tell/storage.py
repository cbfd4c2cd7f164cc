"""The log that an `Optimizer` goes on from."""

import math
from contextlib import suppress
from functools import partial
from pathlib import Path

from mobobench.core.errors import InputError
from mobobench.core.spaces.space import Space
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.tuner.log import TrialFile


def open_storage(path: Path, task: Task) -> tuple[TrialFile, list[Trial]]:
    """And its records, as today's objectives judge them. Raises `InputError` for a log of another problem."""
    file = TrialFile(path, [objective.name for objective in task.objectives])
    records = [trial.rejudged(partial(_judged_anew, task)) for trial in file.log.records]
    if difference := _difference(task, file.log.objectives, records):
        file.close()
        raise InputError(f"{path} {difference}. Give another file as storage.")
    return file, records


def _difference(task: Task, objectives: list[str], records: list[Trial]) -> str | None:
    """What shows that a log is of another problem. Ranges, choices, conditions and rules may differ."""
    names = [objective.name for objective in task.objectives]
    if set(objectives) != set(names):
        return f"is a log of the objectives {objectives}, not {names}"
    for constraint in task.constraints:
        if any(constraint.name not in report.values for trial in records for report in trial.outcomes):
            return f"has trials without a value for the constraint {constraint.name!r}"
    space = task.space
    logged = dict.fromkeys(name for trial in records for name in trial.configuration)
    conditional = {space.names[condition.child] for condition in space.conditions}
    added = [name for name in space.names if name not in logged and name not in conditional]
    removed = _removed_parameters(space, records)
    differences = [f"with the parameters {removed}, which are not given now"] if removed else []
    if records and added:
        differences.append(f"without the parameters {added}")
    return f"has trials {', and '.join(differences)}" if differences else None


def _removed_parameters(space: Space, records: list[Trial]) -> list[str]:
    """One that went together with a value of its parent is none of them."""
    names, removed = set(space.names), set[str]()
    for configuration in (trial.configuration for trial in records if not names.issuperset(trial.configuration)):
        with suppress(ValueError):
            for parameter in space.parameters:
                if parameter.name in configuration and parameter.size < math.inf:
                    parameter.encode(configuration[parameter.name])
            removed |= set(configuration) - names
    return sorted(removed)


def _judged_anew(task: Task, trial: Trial) -> Trial:
    """An objective's scale may have changed, and with it which values are usable."""
    has_all = all(output.name in trial.values for output in task.outputs)
    return trial.returned(trial.values, task.outputs) if has_all else trial
