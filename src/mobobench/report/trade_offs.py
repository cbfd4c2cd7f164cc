"""The best trade-offs that all runs on a problem found together, for someone who wants a model."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mobobench.analysis.answers import Offer
from mobobench.analysis.candidates import nearest_to_feasible
from mobobench.analysis.pool import Pool
from mobobench.core.arrays import Array
from mobobench.core.objectives import Objective, minimized
from mobobench.core.values import Configuration
from mobobench.core.words import listed
from mobobench.report.numbers import number
from mobobench.report.picking import By, Limits, deciding, near_misses, rows_within
from mobobench.store.columns import configurations_in
from mobobench.store.folder import ProblemResults
from mobobench.store.records import TUNE
from mobobench.tuner.checking.answer import Answer, Model
from mobobench.tuner.checking.wording import against, figures
from mobobench.tuner.pick import good_enough, mahalanobis, nearest_ideal


@dataclass(frozen=True)
class TradeOffs:
    problem: str
    pool: Pool
    rows: pd.DataFrame
    """From the best first objective to the worst, as are the lists."""
    answers: list[Answer]
    remarks: list[str]
    """For each, where its model is kept, and anything unusual about where it comes from."""
    default: int | None
    nearest: str
    """If no trial meets the study's constraints or limits: what comes nearest."""

    @classmethod
    def of(cls, problem: ProblemResults) -> "TradeOffs":
        pool = Pool.of(problem.record, problem.evaluations, problem.outcomes, problem.confirmations, problem.starts)
        offer = Offer.of(problem, pool)
        rows = pool.rows.iloc[offer.rows]
        remarks = [_remark(*pair, problem) for pair in zip(rows.to_dict("records"), offer.answers, strict=True)]
        return cls(
            problem.name, pool, rows, offer.answers, remarks, offer.default, "" if remarks else _nearest(problem, pool)
        )

    @property
    def answer(self) -> Answer | None:
        """Of the default pick."""
        return None if self.default is None else self.answers[self.default]

    @property
    def objectives(self) -> tuple[Objective, ...]:
        return self.pool.objectives

    @cached_property
    def values(self) -> list[list[float]]:
        """Means on fresh seeds, for a model that has any."""
        return [answer.pick.values for answer in self.answers]

    @cached_property
    def configurations(self) -> list[Configuration]:
        return [answer.parameters for answer in self.answers]

    @property
    def array(self) -> Array:
        return np.array(self.values).reshape(-1, len(self.objectives))

    @cached_property
    def distances(self) -> Array:
        """Mahalanobis's, which no limit changes."""
        if not self.values:
            return np.empty(0)
        values = minimized(self.pool.values, self.objectives)
        everything = values[np.isfinite(values).all(axis=1)]
        front = minimized(self.array, self.objectives)
        return mahalanobis(front, everything if len(everything) else front, self.objectives).round(12)

    def pick(self, limits: Limits | None = None, by: By = None) -> int | None:
        limits = limits or {}
        if not limits and by is None:
            return self.default
        rows = rows_within(self.array, self.objectives, limits)
        if not len(rows):
            return None
        if by == "mahalanobis":
            return int(rows[self.distances[rows].argmin()])
        return nearest_ideal(self.array, self.objectives, rows, deciding(len(self.objectives), limits, by))

    @property
    def title(self) -> str:
        """Of the default pick."""
        answer, first = self.answer, self.objectives[0]
        if answer is None or (len(self.values) == 1 and not answer.is_concluded):
            return "best model"
        if answer.is_baseline and (answer.start or answer.is_concluded):
            return f"{answer.baseline_name.removeprefix('the ')}, which no cheaper model matched,"
        if answer.is_concluded:
            return (
                "cheapest model that passed the check"
                if answer.verdict == "holds"
                else "model that may yet pass the check"
            )
        is_enough = self.default in good_enough(self.array, self.objectives, self.pool.start_values)
        if not is_enough or (self.default == 0 and not answer.start):
            return f"model that scored best in {first.name}"
        if any(objective.tolerance for objective in self.objectives):
            return "cheapest model that scored within the tolerance"
        if first.limit is not None:
            return f"cheapest model that scored within the limit on {first.name}"
        return "cheapest model that scored as well as the start"

    @property
    def advice_lines(self) -> list[str]:
        row = self.pick()
        if row is None:
            return [self.nearest or f"On {self.problem}, no evaluation succeeded."]
        headline = f"On {self.problem}, the {self.title} has {figures(self.values[row], self.objectives)}."
        return list(filter(None, [headline, *self.answers[row].sentences, self.remarks[row]]))

    @property
    def advice(self) -> str:
        return " ".join(self.advice_lines)


def _constraint_values(values: dict[str, float], problem: ProblemResults) -> str:
    return listed([f"{c.name} {against(values[c.name], [c.interval], number)}" for c in problem.record.constraints])


def _nearest(problem: ProblemResults, pool: Pool) -> str:
    if len(pool.front):
        return f"On {problem.name}, no model met the limits and constraints when it was measured again."
    return _nearest_to_limits(problem, pool) or _nearest_feasible(problem, pool.rows)


def _as_json(rows: pd.DataFrame, problem: ProblemResults) -> str:
    (configuration,) = configurations_in(rows, problem.record.parameters, problem.record.mixed_values)
    return json.dumps(configuration, ensure_ascii=False)


def _nearest_to_limits(problem: ProblemResults, pool: Pool) -> str:
    limits = {j: objective.limit for j, objective in enumerate(problem.objectives) if objective.limit is not None}
    unlimited = replace(pool, objectives=tuple(o.model_copy(update={"limit": None}) for o in problem.objectives))
    rows = unlimited.front
    if not len(rows):
        return ""
    (place, miss), *_ = near_misses(unlimited.values[rows], unlimited.objectives, limits)
    return (
        f"On {problem.name}, no trial meets the limits. The nearest misses {miss}: "
        f"{_as_json(pool.rows.iloc[[rows[place]]], problem)}"
    )


def _nearest_feasible(problem: ProblemResults, evaluations: pd.DataFrame) -> str:
    constraints = problem.record.constraints
    if evaluations["feasible"].any() or not constraints:
        return ""
    row = nearest_to_feasible(evaluations, constraints)
    if row is None:
        return ""
    values = {constraint.name: row[f"constraint_{constraint.name}"] for constraint in constraints}
    on_average = " on average" if "confirmed" in row else ""
    return (
        f"On {problem.name}, no trial meets the constraints{on_average}. The nearest has "
        f"{_constraint_values(values, problem)}: {_as_json(evaluations.loc[[row.name]], problem)}"
    )


def folder_of(model: Model, problem: ProblemResults) -> str:
    """From the working directory, or for `tune` from the search's own folder, which its results do not name."""
    home = "" if problem.entry.use == TUNE else f"results/{problem.results.study.name}/"
    return f"{home}{model.folder}"


def _remark(row: dict, answer: Answer, problem: ProblemResults) -> str:
    sentences = []
    curve = problem.record.curve
    if curve and pd.notna(row["curve_step"]):
        sentences.append(f"It is the model after {curve.name} {row['curve_step']:g}.")
    if problem.record.constraints and not answer.tests:
        sentences.append(f"It has {_constraint_values(answer.pick.constraints, problem)}.")
    if row["origin"] in ("history", "repeat"):
        sentences.append(f"It comes from the history{', and was measured again' * (row['origin'] == 'repeat')}.")
    if not row["in_space"]:
        sentences.append("It lies outside today's parameters.")
    if answer.pick.folder:
        sentences.append(f"Its folder is {folder_of(answer.pick, problem)}")
    return " ".join(sentences)
