"""Each run's scores, along its budget and at its end."""

import numpy as np
import pandas as pd

from mobobench.analysis.indicators import INDICATORS, Front
from mobobench.analysis.results import RUN, ProblemResults
from mobobench.analysis.scale import counts, normalize, observed_values, true_values


def score_curves(problem: ProblemResults) -> pd.DataFrame:
    """A row per evaluation: the run's scores with everything evaluated up to it."""
    evaluations, objectives, scale = problem.evaluations, problem.objectives, problem.record.scale
    values = true_values(evaluations, objectives)
    values = np.where(counts(values, objectives)[:, None], values, np.nan)
    points = normalize(values, objectives, scale)
    if problem.record.bounds_are_fixed and problem.record.front == "pooled":
        front = Front(np.zeros((1, len(objectives))))  # Against the ideal point, no score depends on another run.
    else:
        front = Front(normalize(observed_values(problem.front, objectives), objectives, scale))
    signs = np.array([objective.sign for objective in objectives])
    indicators, best = np.empty((len(points), len(INDICATORS))), np.empty_like(values)
    runs = evaluations.groupby(RUN, sort=False)
    for rows in runs.indices.values():
        indicators[rows] = front.indicators_along(points[rows])
        best[rows] = signs * np.fmin.accumulate(signs * values[rows])
    curves = evaluations[[*RUN, "evaluation", "step"]].copy()
    curves[INDICATORS] = indicators
    curves["search_cost"] = runs["cost"].cumsum()
    curves["search_cost"] = curves.groupby(RUN)["search_cost"].ffill()
    curves[[f"best_{objective.name}" for objective in objectives]] = best
    return curves


def final_scores(problem: ProblemResults, curves: pd.DataFrame) -> pd.DataFrame:
    """A row per run."""
    evaluations = problem.evaluations.assign(failed=lambda frame: frame["status"] != "ok")
    last = curves.drop_duplicates(RUN, keep="last").set_index(RUN)
    parts = [
        last[[*INDICATORS, "search_cost"]],
        problem.steps.groupby(RUN, sort=False)[["optimizer_seconds", "fallbacks"]].sum(),
        evaluations.groupby(RUN, sort=False).agg(
            evaluations=("evaluation", "size"), failures=("failed", "sum"), repeats=("repeat", "sum")
        ),
        last.filter(regex="^best_"),
    ]
    scores = pd.concat(parts, axis=1).reset_index()
    scores.insert(0, "problem", problem.name)
    return scores
