"""A search ends once it no longer improves its answer, is checked all the same, and goes on with more patience."""

from functools import partial

import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.checking import LEVEL, OBJECTIVES, SPACE, START, TOLERANCE, MadeUp, normal
from mobobench import tune
from mobobench.cli import app
from mobobench.core.aim import Aim
from mobobench.core.budget import Budget
from mobobench.core.task import Task
from mobobench.execution.simulation import SimulatedEvaluator
from mobobench.methods.registry import METHODS
from mobobench.report.summary import summary
from mobobench.store.folder import Results
from mobobench.tuner.checking.check import CheckedSearch
from mobobench.tuner.checking.confirmation import Measurements
from mobobench.tuner.checking.verdict import Conclusion, checks_in
from mobobench.tuner.loop import optimize
from mobobench.tuner.search import TrialOptimizer
from tests.report.test_default_pick import finished
from tests.workflow.counted import Counted

AIM = Aim(OBJECTIVES, START)


def searched(seed, aim, patience, records=()):
    task = Task(SPACE, OBJECTIVES, Budget(300, 2, patience=patience), seed, aim=aim)
    optimizer = TrialOptimizer(task, METHODS.parse("random"), records, [START])
    optimize(optimizer, SimulatedEvaluator(MadeUp(seed, normal(0)), seed, workers=1))
    return optimizer.trials.ended


def end_by_brute_force(trials, aim, patience):
    models, idle = [(-trial.values["accuracy"], trial.values["size"]) for trial in trials], 0
    for count, (loss, size) in enumerate(models):
        if aim:
            sizes = [other for its_loss, other in models[:count] if its_loss <= models[0][0] + TOLERANCE]
            improves = loss <= models[0][0] + TOLERANCE and size < min(sizes, default=np.inf)
        else:
            improves = not any(its_loss <= loss and other <= size for its_loss, other in models[:count])
        idle = 0 if improves else idle + 1
        if idle == patience:
            return count + 1
    return len(models)


@pytest.mark.parametrize("aim", [AIM, None])
@pytest.mark.parametrize("seed", range(4))
def test_it_ends_after_so_many_evaluations_without_a_gain_and_a_larger_one_goes_on(seed, aim):
    whole, short = searched(seed, aim, None), searched(seed, aim, 4)
    assert len(short) == end_by_brute_force(whole, aim, 4) < 300
    assert searched(seed, aim, 4, short) == short
    longer = searched(seed, aim, 9, short)
    assert longer[: len(short)] == short and len(longer) == end_by_brute_force(longer, aim, 9) > len(short)


class Sessions:
    def __init__(self, seed, sd):
        self.problem, self.trials, self.measurements = MadeUp(seed, normal(sd)), [], Measurements()

    def run(self, evaluations, patience):
        """How many trials and further measurements it adds."""
        before = np.array([len(self.trials), len(self.measurements.trials)])
        task = Task(SPACE, OBJECTIVES, Budget(evaluations, 2, patience=patience), self.problem.seed, aim=AIM)
        optimizer = TrialOptimizer(task, METHODS.parse("occam"), self.trials, [START])
        evaluator = SimulatedEvaluator(self.problem, task.seed, workers=1)
        CheckedSearch(optimizer, self.measurements, AIM, LEVEL).run(partial(optimize, optimizer, evaluator), evaluator)
        self.trials = optimizer.trials.ended
        return ([len(self.trials), len(self.measurements.trials)] - before).tolist()

    @property
    def verdict(self):
        return Conclusion.of(self.measurements.trials, self.trials, AIM, (), LEVEL).verdict


def test_the_pick_is_checked_once_and_again_only_after_the_search_has_gone_on():
    sessions = Sessions(0, 0.001)
    trials, checks = sessions.run(500, 8)
    assert sessions.verdict == "holds" and trials < 100 and 6 <= checks <= round(trials * 2 / 3)
    assert sessions.run(500, 8) == sessions.run(600, 8) == [0, 0]
    assert all(sessions.run(600, 40)) and len(checks_in(sessions.measurements.trials)) == 2


def test_an_unsure_pick_gets_what_is_added_to_the_budget_and_not_what_patience_has_saved():
    sessions = next(
        one for one in map(partial(Sessions, sd=0.02), range(20)) if one.run(500, 8) and one.verdict == "unsure"
    )
    assert sessions.run(500, 8) == [0, 0]
    trials, checks = sessions.run(520, 8)
    assert not trials and 0 < checks <= 20
    assert sessions.run(520, 8) == [0, 0]


def test_the_summary_says_why_the_search_ended(tmp_path):
    folder = Counted(tmp_path, methods=["random"], budget={"evaluations": 200, "patience": 3})
    text, calls = " ".join(summary(Results(finished(folder).results)).split()), folder.calls
    assert calls < 200 and f"ended after {calls} evaluations, as the last 3 did not improve the front" in text
    assert "Raise the budget" not in text and not folder.trains()
    folder.edit(budget={"evaluations": calls + 2, "patience": 50})
    assert "patience" not in summary(Results(finished(folder).results)) and folder.calls == calls + 2


def test_tune_says_so_too_and_the_commands_of_a_study_name_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters, budget = [{"name": "x", "low": 0, "high": 1}], {"patience": 4}
    result = tune(lambda parameters, seed: {"error": 1.0}, parameters, ["error"], budget=budget, folder="kept")
    assert "The search ended after 5 evaluations, as the last 4" in repr(result)
    for command in ("status", "pick", "report"):
        assert "is the folder of a call of tune" in CliRunner().invoke(app, [command, "kept"]).output
