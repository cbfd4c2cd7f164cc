"""What a method must offer: a spec in the study file, and suggestions in a run."""

from pathlib import Path
from typing import ClassVar, Literal

from mobobench.core.arrays import Array
from mobobench.core.budget import Budget
from mobobench.core.objectives import Objective
from mobobench.core.settings import Entry
from mobobench.core.task import Outline, Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials


class Method:
    """A method during one run. Whatever it keeps between calls can be rebuilt from the trials."""

    resumes = False
    """Whether it means to resume a paused training when it suggests that one's point."""

    def suggest(self, trials: Trials, count: int) -> Array:
        """Up to `count` points, shape (count, d). Those that it cannot choose are drawn at random, as fallbacks."""
        raise NotImplementedError

    def suggest_resuming(self, trials: Trials, count: int) -> list[Trial]:
        """No further training may start. Up to `count` paused ones that are worth going on with all the same."""
        return []

    def notice(self, trials: Trials) -> None:
        """Trials have ended. Only a method that must pass results on to other code needs to know at once."""

    def should_stop(self, trials: Trials, trial: Trial) -> bool:
        """`trial` is pending, and has just reported a step short of its curve's last."""
        return False


Stop = Literal["own", "asha", "median", "never"]


class MethodSpec(Entry):
    """A method as the study file gives it."""

    version: ClassVar[int] = 1
    """Raise it with any change to what the method proposes. A stored run of another version is not taken."""
    is_foreign: ClassVar[bool] = False
    """Whether other people's code holds its state, which only the same calls in the same order can restore."""

    @property
    def stopping(self) -> Stop:
        return "own"

    @property
    def takes_pending(self) -> bool:
        """Whether it may be asked while trials are under way. If not, the loop waits for whole batches."""
        return True

    @property
    def seconds_per_evaluation(self) -> float:
        """A rough CPU time in a run of 110 evaluations. It sizes jobs, and what they ask of a cluster."""
        return 0.02

    def seconds(self, budget: Budget, objectives: int) -> float:
        """For a whole run. A step of most methods costs more, the more they have seen."""
        return self.seconds_per_evaluation * budget.evaluations * max(1.0, budget.evaluations / 110)

    def megabytes(self, budget: Budget) -> int:
        """Beyond what the problem needs: room for torch, and for a sweep over a large table."""
        return 700 + min(budget.evaluations, 1300)

    def design_size(self, task: Task) -> int:
        """After how many points of the initial design it takes over."""
        return task.budget.initial

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        """Raise `InputError` if the options do not fit a problem. The study then stops."""

    def check_workers(self, workers: int) -> None:
        """The same, where no batches keep so many trials from being under way at once."""

    def declines(self, problem: Outline) -> str | None:
        """Why the method cannot serve a problem, if so. The study goes on without this pair."""
        return None

    def environment(self) -> Path | None:
        """The virtual environment in which it runs, if that is not ours. It is built on first use."""
        return None

    def import_libraries(self) -> None:
        """Import what is slow to import, before the optimizer's clock starts."""

    def start(self, task: Task) -> Method:
        raise NotImplementedError


class BuiltInSpec(MethodSpec):
    stop: Stop = "own"
    """On a curve: stop trainings by ASHA or the median rule, or never, in place of the method's own way."""

    @property
    def stopping(self) -> Stop:
        return self.stop
