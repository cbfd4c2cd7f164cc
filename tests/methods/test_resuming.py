"""Resuming paused trainings, on the simulated clock."""

from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from mobobench.core.aim import Aim
from mobobench.core.budget import Budget
from mobobench.core.curve import Curve
from mobobench.core.spaces.parameters import Parameter, space_of
from mobobench.core.task import Task
from mobobench.core.trial import Pause, Report, Trial
from mobobench.execution.simulation import SimulatedEvaluator
from mobobench.methods.registry import METHODS
from mobobench.store.frames import report_frame, with_pauses
from mobobench.tuner.log import TrialFile, read_log
from mobobench.tuner.loop import optimize
from mobobench.tuner.search import TrialOptimizer
from tests.methods.test_curves import LAST, OBJECTIVES, SQUARE, Curves

START = {"x": 0.9, "y": 0.4}


class Killed(BaseException):
    pass


class UpTo(Curves):
    def __init__(self, task):
        super().__init__(task.space)
        self._last = int(task.curve.max)

    def evaluate(self, trial, seed):
        return trial.with_steps(super().evaluate(trial, seed).steps[: self._last], "ok")


class Trainer(SimulatedEvaluator):
    """It notes when each step was trained."""

    def __init__(self, task, workers=1, loses=False, killed_at=None):
        super().__init__(UpTo(task), 0, workers)
        self.trained, self._loses, self._killed_at, self._starts = [], loses, killed_at, 0

    def start(self, trial):
        self._starts += bool(trial.steps)
        if self._starts == self._killed_at:
            raise Killed
        super().start(trial.restarted().with_steps((), "pending") if self._loses and trial.steps else trial)

    def wait(self):
        (trial,) = super().wait()
        if trial.state != "stopped":
            self.trained.append((trial.number, trial.step, self.now))
        return [trial]


def task_of(evaluations=16, last=LAST, space=SQUARE, aim=None, **budget):
    curve = Curve(name="epoch", max=last)
    budget = Budget(evaluations, min(6, evaluations), **budget)
    return Task(space, OBJECTIVES, budget, 0, cost_objective=1, curve=curve, aim=aim, resumes=True)


def search(task, records=(), method="occam", start=(), file=None, **trainer):
    optimizer = TrialOptimizer(task, METHODS.parse(method), records, start, file)
    evaluator = Trainer(task, **trainer)
    evaluator.now = optimizer.trials.clock
    with suppress(Killed):
        optimize(optimizer, evaluator)
    return optimizer.trials, evaluator.trained


@pytest.mark.parametrize(
    ("workers", "settings"), [(1, {}), (3, {}), (2, {"batch": 3}), (1, {"aim": Aim(OBJECTIVES, START)})]
)
def test_a_search_resumes_trains_no_step_twice_and_ends_for_good(workers, settings):
    task, start = task_of(**settings), [START] if "aim" in settings else []
    trials, trained = search(task, start=start, workers=workers)
    assert len(trials.ended) == 16 and not trials.pending
    assert start or any(trial.pauses for trial in trials)
    assert sum(trial.step == LAST for trial in trials) < 8
    frame = report_frame("occam", SimpleNamespace(seed=0, trials=trials.ended), OBJECTIVES)
    np.testing.assert_allclose(frame[["evaluation", "curve_step", "ended"]], sorted(trained))
    assert not search(task, trials.records, start=start, workers=workers)[1]

    read_back = [with_pauses(trials[number], rows) for number, rows in frame.groupby("evaluation")]
    assert report_frame("occam", SimpleNamespace(seed=0, trials=read_back), OBJECTIVES).equals(frame)


@pytest.mark.parametrize("levels", [None, 2])
def test_the_best_training_is_finished_even_if_the_design_used_up_the_budget_or_the_space(levels):
    space = space_of([Parameter(name=name, choices=[0.2, 0.8]) for name in "xy"]) if levels else SQUARE
    trials, _ = search(task_of(6, space=space))
    assert min(trials, key=lambda trial: trial.values["loss"]).step == LAST
    assert min(trial.step for trial in trials) < LAST


def test_a_budget_of_cost_counts_each_step_once():
    trials, trained = search(task_of(100, cost=150))
    spent = sum(1 + trials[number].configuration["x"] for number, *_ in trained)
    assert trials.spent_cost == pytest.approx(spent) and 150 <= spent < 152


@pytest.mark.parametrize("method", ["occam", "random"])
def test_a_higher_max_resumes_the_start_and_the_promising_and_uses_no_evaluation(method):
    before, _ = search(task_of(last=9), method=method, start=[START])
    best = min(before, key=lambda trial: trial.values["loss"])
    after, trained = search(task_of(), before.records, method, [START])
    assert after[1].step == after[best.number].step == LAST
    assert len(after.ended) == 16 and sum(trial.step == LAST for trial in after) < 10
    assert all(step > before[number].step for number, step, _ in trained)
    assert not search(task_of(), after.records, method, [START])[1]


def test_a_training_that_ended_by_itself_or_made_no_step_is_not_resumed():
    curve, steps = Curve(name="epoch", max=9), (Report({}, step=1.0), Report({}, step=2.0))
    trial = Trial(1, {}, "method", "ok", steps, max_step=2)
    assert trial.can_resume(curve) and not replace(trial, max_step=5).can_resume(curve)
    assert not replace(trial.resumed(), state="stopped").can_resume(curve)


def test_after_a_kill_in_a_resumption_the_search_goes_on_as_an_unbroken_one(tmp_path):
    task, path = task_of(), tmp_path / "log"
    whole, trained = search(task)
    with closing(TrialFile(path, ["loss", "cost"])) as file:
        killed, first = search(task, file=file, killed_at=2)
    (resumed,) = killed.pending.values()
    assert resumed.last_ended.steps == resumed.steps and resumed.last_ended.state == "stopped"
    with closing(TrialFile(path, ["loss", "cost"])) as file:
        trials, second = search(task, file.log.records, file=file)
    assert first + second == trained
    assert list({trial.number: trial for trial in read_log(path).records}.values()) == list(trials)
    assert [trial.pauses for trial in trials] == [trial.pauses for trial in whole]


def test_a_lost_checkpoint_costs_its_steps_again_and_the_search_still_ends():
    trials, trained = search(task_of(), loses=True)
    assert max(Counter((number, step) for number, step, _ in trained).values()) > 1
    assert trials.spent_cost == pytest.approx(sum(1 + trials[number].configuration["x"] for number, *_ in trained))


def test_steps_have_their_times_after_a_lost_checkpoint_and_after_a_kill():
    steps = tuple(Report({}, cost=2.0 * step, step=step) for step in (1, 2, 3, 4))
    trial = Trial(1, {}, "method", "ok", steps, started=100, ended=108, max_step=4)
    lost = replace(trial, pauses=(Pause(2, 4, 10, 14, is_lost=True),))
    assert [ended for _, ended in lost.timed_outcomes()] == [102, 104, 106, 108]
    killed_after_step_3 = replace(trial, ended=102, pauses=(Pause(1, 2, 10, 12),))
    assert [ended for _, ended in killed_after_step_3.timed_outcomes()] == [12, 100, 100, 102]


def test_the_log_grows_in_step_with_the_resumptions(tmp_path):
    def size(count):
        trial, records = Trial(1, {}, "method", max_step=100), []
        with closing(TrialFile(tmp_path / str(count), ["loss"])) as file:
            for step in range(count):
                trial = trial.with_steps((*trial.steps, Report({"loss": 0.5}, step=step + 1.0)), "stopped")
                records += [trial, trial := trial.resumed()]
            for record in records:
                file.append(record)
        assert read_log(file.path).records == records
        return file.path.stat().st_size

    assert size(40) < 2.1 * size(20)
