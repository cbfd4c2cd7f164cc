"""Ending a search that no longer improves its answer."""

from mobobench.core.task import Task
from mobobench.core.trials import Trials


class Patience:
    def __init__(self, task: Task) -> None:
        self._task = task

    def has_run_out(self, trials: Trials) -> bool:
        return False
