"""The one loop: ask for trials, start them on free workers, and tell each as it ends."""

from collections import deque
from collections.abc import Callable
from functools import partial

from mobobench.core.budget import Budget
from mobobench.core.trial import Trial
from mobobench.tuner.evaluator import Evaluator, drained_on_error
from mobobench.tuner.resuming import cut_short
from mobobench.tuner.search import TrialOptimizer


def optimize(optimizer: TrialOptimizer, evaluator: Evaluator, budget: Budget | None = None) -> None:
    """Until the space is used up, or the budget, which is by default the task's."""
    budget = budget or optimizer.task.budget
    queued: deque[Trial] = deque()
    has_ended = False
    with drained_on_error(evaluator, partial(_collect, optimizer, evaluator, lambda trial: False)):
        while True:
            if not _is_spent(optimizer, evaluator, budget):
                if not queued and (wanted := _wanted(optimizer, evaluator, budget)):
                    queued = deque(optimizer.ask(wanted))
                # Only after a trial has ended, so that a finished search does nothing when it is run again.
                if has_ended and not queued and not optimizer.patience.has_run_out(optimizer.trials):
                    queued = deque(optimizer.ask_to_resume(_free(evaluator, budget)))
                while queued and evaluator.running < evaluator.workers:
                    evaluator.start(queued.popleft())
            if not evaluator.running:
                return
            has_ended = _collect(optimizer, evaluator, partial(_should_stop, optimizer, evaluator, budget))
            if has_ended and not (budget.batch and (queued or evaluator.running)):
                optimizer.inform()


def _collect(optimizer: TrialOptimizer, evaluator: Evaluator, should_stop: Callable[[Trial], bool]) -> bool:
    """Returns whether any has ended."""
    news = evaluator.wait()
    undecided = deque(trial for trial in news if trial.state == "pending")
    try:
        for trial in (trial for trial in news if trial.state != "pending"):
            optimizer.tell(trial)
        while undecided:
            evaluator.decide(undecided[0], should_stop(undecided[0]))
            undecided.popleft()
    finally:
        for trial in undecided:
            evaluator.decide(trial, stop=False)
    return any(trial.state != "pending" for trial in news)


def _should_stop(optimizer: TrialOptimizer, evaluator: Evaluator, budget: Budget, trial: Trial) -> bool:
    is_last = optimizer.task.curve and trial.step == optimizer.task.curve.max
    return optimizer.should_stop(trial) or (not is_last and _is_spent(optimizer, evaluator, budget))


def _is_spent(optimizer: TrialOptimizer, evaluator: Evaluator, budget: Budget) -> bool:
    return budget.has_run_out(evaluator.now, optimizer.trials.spent_cost)


def _free(evaluator: Evaluator, budget: Budget) -> int:
    """How many workers may get a trial that is chosen now."""
    return 0 if budget.batch and evaluator.running else max(0, evaluator.workers - evaluator.running)


def _wanted(optimizer: TrialOptimizer, evaluator: Evaluator, budget: Budget) -> int:
    """The two policies: a trial for each free worker, or a whole batch once the last one has ended."""
    if not (free := _free(evaluator, budget)):
        return 0
    left = max(0, budget.evaluations - optimizer.trials.ended_count - evaluator.running)
    if optimizer.patience.has_run_out(optimizer.trials):
        left = min(left, len(optimizer.interrupted))
    going_on = len(cut_short(optimizer.task, optimizer.trials))
    left += going_on
    if not budget.batch:
        return min(left, free)
    return min(left, len(optimizer.interrupted) or going_on or optimizer.design_left or budget.batch)
