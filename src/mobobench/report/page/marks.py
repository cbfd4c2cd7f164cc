"""The models that the plot marks, each once, and the single measurements behind them."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mobobench.analysis.candidates import model_keys
from mobobench.analysis.scale import feasible_values
from mobobench.core.arrays import Indices
from mobobench.core.constraints import is_feasible
from mobobench.core.words import counted
from mobobench.report.trade_offs import TradeOffs, folder_of
from mobobench.store.folder import ProblemResults
from mobobench.store.frames import models_in
from mobobench.tuner.checking.answer import Answer, Model
from mobobench.tuner.checking.verdict import FEWEST_SEEDS

_MAX_CLOUD = 1000


@dataclass(frozen=True)
class Mark:
    model: Model
    is_start: bool
    answer: Answer | None = None
    """None if it is not on offer."""
    remarks: str = ""

    def margin(self, name: str, level: float) -> float:
        """Half an interval's width. A test's own is taken, so that it clears the bar just where the test passes."""
        from scipy.special import stdtrit

        model, tests = self.model, self.answer.tests if self.answer else ()
        if tested := [test.margin for test in tests if test.name == name]:
            return tested[0]
        if model.seeds < FEWEST_SEEDS:
            return math.inf
        return float(stdtrit(model.seeds - 1, 1 - level) * model.deviations[name] / math.sqrt(model.seeds))


def to_copy(model: Model, problem: ProblemResults) -> str:
    """As text, since JavaScript would write 1.0 as 1, which is another thing to many libraries.

    On a curve, the parameters alone do not say which model it is.
    """
    copied, curve = model.parameters, problem.record.curve
    if curve and model.step is not None:
        copied = {"parameters": copied, curve.name: model.as_dict()["step"]}
        copied |= {"folder": folder_of(model, problem)} if model.folder else {}
    return json.dumps(copied, indent=2, ensure_ascii=False)


def marks_of(problem: ProblemResults, found: TradeOffs) -> list[Mark]:
    """The trade-offs in their order, and then the start and whatever else was measured again."""
    marks = [
        Mark(answer.pick, answer.is_baseline and answer.baseline_is_start, answer, remarks)
        for answer, remarks in zip(found.answers, found.remarks, strict=True)
    ]
    start, unit = found.answer and found.answer.start, problem.results.study.basis.unit
    if start and not any(mark.is_start for mark in marks):
        marks.append(Mark(start, True, remarks=_why_not_on_offer(start, unit)))
    return marks + [Mark(model, False, remarks=_why_not_on_offer(model, unit)) for model in _others(problem, found)]


def about_scales(problem: ProblemResults) -> str:
    """A check on held-out rows may score far above or below the search, and for every model alike."""
    basis = problem.results.study.basis
    if not basis.rows or problem.confirmations is None:
        return ""
    return f"A model measured once was scored on other rows than the {basis.unit}s, so do not compare the two kinds."


def _why_not_on_offer(model: Model, unit: str) -> str:
    basis = f"On {counted(model.seeds, unit)}" if model.seeds else "In its one measurement"
    return f"{basis}, it {model.fault or 'is not among the best trade-offs'}."


def _measured_again(problem: ProblemResults) -> pd.DataFrame:
    again = problem.confirmations
    return problem.outcomes[:0] if again is None else again[again["status"] != "failed"]


def _is_marked_already(problem: ProblemResults, found: TradeOffs) -> Indices:
    """A mask of the outcomes."""
    is_start = found.pool.is_start & bool(found.answer and found.answer.start)
    return is_start | model_keys(problem.outcomes).isin(model_keys(found.rows))


def _others(problem: ProblemResults, found: TradeOffs) -> Iterator[Model]:
    record, again = problem.record, _measured_again(problem)
    keys, outcomes = model_keys(again), problem.outcomes
    rows = outcomes[model_keys(outcomes).isin(keys) & ~_is_marked_already(problem, found)]
    rows = rows[rows["status"] != "failed"]
    for key, trial in zip(model_keys(rows), models_in(rows, record), strict=True):
        own = again[keys.isin([key])]
        objectives = {o.name: own[f"objective_{o.name}"] for o in record.objectives}
        constraints = {c.name: float(own[f"constraint_{c.name}"].mean()) for c in record.constraints}
        yield Model(
            parameters=trial.configuration,
            objectives={name: float(column.mean()) for name, column in objectives.items()},
            constraints=constraints,
            seeds=len(own),
            deviations={name: float(column.std()) for name, column in objectives.items()},
            test_error=None,
            step=trial.step,
            trial=trial.number,
            folder=trial.folder,
            fault="" if is_feasible(constraints, record.constraints) else "breaks a constraint",
        )


def cloud_of(problem: ProblemResults, found: TradeOffs) -> list[list[float]]:
    """The models that have no mark. Each row has the objectives, and then the trial's number."""
    outcomes = problem.outcomes
    points = np.column_stack([feasible_values(outcomes, problem.objectives), outcomes["evaluation"]])
    # A twin with just the first score of a model that was measured again would look like that model, drawn twice.
    scores = pd.MultiIndex.from_arrays(points[:, :-1].T)
    was_repeated = scores.isin(scores[model_keys(outcomes).isin(model_keys(_measured_again(problem)))])
    has_mark = _is_marked_already(problem, found) | was_repeated | outcomes["repeat"].to_numpy()
    # A history's score is not of today, and would look like a better model that was overlooked.
    points = points[~np.isnan(points[:, 0]) & ~has_mark & ~found.pool.is_unmeasured]
    return [[float(f"{value:.6g}") for value in row] for row in points[:: 1 + len(points) // _MAX_CLOUD]]
