"""Which of the hinted configurations a search evaluates first."""

from mobobench.core.arrays import Array
from mobobench.core.task import Task
from mobobench.core.trials import Trials


def worth_trying(task: Task, trials: Trials) -> list[Array]:
    """Points that are not taken yet, the most promising first."""
    points = [task.space.encode(hint.configuration) for hint in task.hints]
    return [point for point in points if point not in trials.taken]
