"""What keeps a live run from wasting evaluations: it stops when all fail, and repeats none that is known."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from mobobench.core.budget import Budget
from mobobench.core.trial import Trial
from mobobench.core.values import identity
from mobobench.execution.live import LiveEvaluator
from mobobench.execution.outage import Outage
from mobobench.tuner.loop import optimize
from mobobench.tuner.search import TrialOptimizer

_STREAK = 5


def optimize_live(
    optimizer: TrialOptimizer,
    evaluator: LiveEvaluator,
    check_code: Callable[[], None],
    known: Iterable[Trial] = (),
    budget: Budget | None = None,
) -> None:
    """`check_code` may raise before each start. A trial that is a twin of one in `known` takes its result."""
    guarded = _Guarded(optimizer, evaluator, check_code, known)
    for trial in optimizer.trials.unended:
        optimizer.trials.note_progress(evaluator.recovered(trial))
    for trial in filter(evaluator.is_at_work_on, optimizer.trials.unended):  # Even if the budget is spent by now.
        evaluator.start(optimizer.offer_again(trial))
    try:
        optimize(optimizer, guarded, budget)
        guarded.check_any_succeeded(after=1)
    except Outage:
        # They are not their configurations' fault, so they use no budget, and the same command tries them again.
        for trial in guarded.uses_no_budget:
            optimizer.reopen(replace(trial, reason=None))
        raise
    for trial in map(evaluator.recovered, optimizer.trials.unended):
        if trial.steps and optimizer.task.resumes:  # It cannot go on now, but its steps are models all the same.
            optimizer.tell(evaluator.paused(trial))


class _Guarded:
    """An evaluator around another."""

    def __init__(
        self,
        optimizer: TrialOptimizer,
        evaluator: LiveEvaluator,
        check_code: Callable[[], None],
        known: Iterable[Trial],
    ) -> None:
        self._optimizer, self._evaluator, self._check_code = optimizer, evaluator, check_code
        self._known = {identity(trial.configuration): trial for trial in known if trial.state == "ok"}
        self._reused: list[Trial] = []
        self._good = [trial for trial in optimizer.trials if trial.is_own and trial.outcomes]
        # What the user asked to retry is expected to fail again.
        self._retried = {number for number, trial in optimizer.trials.pending.items() if trial.reason}
        self._streak: list[Trial] = []
        self._patience = _STREAK
        self.uses_no_budget: list[Trial] = []

    @property
    def workers(self) -> int:
        """Failures end first, so trials under way get their chance before the search is given up."""
        return 0 if self.running and self._all_failed(self._optimizer.task.budget.initial) else self._evaluator.workers

    @property
    def running(self) -> int:
        return self._evaluator.running + len(self._reused)

    @property
    def now(self) -> float:
        return self._evaluator.now

    def start(self, trial: Trial) -> None:
        self._check_code()
        self.check_any_succeeded(after=self._optimizer.task.budget.initial)
        if self._good and len(self._streak) >= self._patience:
            self._check_a_good_one_still_succeeds()
        twin = self._known.pop(identity(trial.configuration), None)
        if twin and not trial.steps:
            reused = replace(trial, state="ok", reports=twin.reports, reason=None, folder=twin.folder)
            self._reused.append(replace(reused, started=self.now, ended=self.now, max_step=twin.max_step))
        else:
            self._evaluator.start(trial)

    def wait(self) -> list[Trial]:
        ended, self._reused = self._reused or self._evaluator.wait(), []
        for trial in ended:
            if trial.state == "pending":
                continue
            if _has_got_anywhere(trial):
                self._good.append(trial)
                self._streak = []
            elif self.uses_no_budget:
                self.uses_no_budget.append(trial)
            elif trial.number not in self._retried:
                self._streak.append(trial)
        return ended

    def decide(self, trial: Trial, stop: bool) -> None:
        self._evaluator.decide(trial, stop)

    def _all_failed(self, at_least: int) -> bool:
        return not self._good and self._optimizer.trials.ended_count >= at_least

    def check_any_succeeded(self, after: int) -> None:
        if self._all_failed(after):
            self.uses_no_budget = failed = [trial for trial in self._optimizer.trials.ended if trial.is_own]
            first = f"{failed[0].configuration}: {_in_one_line(failed[0])}"
            raise Outage(f"All {len(failed)} evaluations of the initial design failed. The first, {first}")

    def _check_a_good_one_still_succeeds(self) -> None:
        cheapest = min(self._good, key=lambda trial: trial.cost or 0.0)
        print(f"{len(self._streak)} trials in a row failed. Trying trial {cheapest.number} again.", flush=True)
        again = self._evaluator.try_again(cheapest)
        if again.outcomes:
            self._streak, self._patience = [], 2 * self._patience
            return
        self.uses_no_budget = self._streak
        raise Outage(
            f"{len(self._streak)} evaluations in a row failed, and so does trial {cheapest.number}, which succeeded "
            f"before: {_in_one_line(again)}. They use no budget, and are tried again once you have mended the cause."
        )


def _has_got_anywhere(trial: Trial) -> bool:
    """The steps that it had before a pause say nothing of whether evaluations work now."""
    is_stuck = trial.state == "failed" and trial.pauses and trial.step == trial.pauses[-1].step
    return bool(trial.outcomes) and not is_stuck


def _in_one_line(trial: Trial) -> str:
    return " ".join(str(trial.reason).split())
