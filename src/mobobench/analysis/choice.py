"""The picks of each run, for the result files."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mobobench.analysis.candidates import is_from_elsewhere, model_keys, with_confirmed_means
from mobobench.analysis.pool import Pool
from mobobench.analysis.scale import observed_values
from mobobench.core.objectives import Objective
from mobobench.store.folder import ProblemResults
from mobobench.store.records import RUN
from mobobench.tuner.pick import RULES, default_pick, pick


def _picks(evaluations: pd.DataFrame, objectives: Sequence[Objective]) -> list[tuple[str, int]]:
    counts = evaluations[["in_budget", "feasible"]].all(axis=1).to_numpy()
    if (evaluations["origin"] == "repeat").any():  # Today's measurements take the history's place.
        counts = counts & ~is_from_elsewhere(evaluations)
    values = np.where(counts[:, None], observed_values(evaluations, objectives), np.nan)
    return [
        (name, rows[row])
        for rows in sorted(evaluations.groupby(RUN).indices.values(), key=min)
        for name, rule in RULES.items()
        if (row := pick(rule, values[rows], objectives)) is not None
    ]


def picked_rows(pool: Pool, confirmed: pd.DataFrame, confirmations: pd.DataFrame | None) -> list[int]:
    """The start, what the default pick can be, and the picks that `choose_models` makes among `confirmed`."""
    rows = [*np.flatnonzero(pool.is_start).tolist(), *(row for _, row in _picks(confirmed, pool.objectives))]
    if confirmations is not None and (is_check := confirmations["origin"] != "confirm").any():
        rows += np.flatnonzero(model_keys(pool.rows).isin(model_keys(confirmations[is_check]))).tolist()
    place = default_pick(pool.values[pool.front], pool.objectives, pool.start_values)
    return rows if place is None else [int(pool.front[place]), *rows]


def choose_models(problem: ProblemResults) -> pd.DataFrame:
    """A row per run and rule, with the pick's objectives and parameters. A run with no front has none."""
    evaluations = with_confirmed_means(problem.outcomes, problem.confirmations, problem.record.constraints)
    picks = _picks(evaluations, problem.objectives)
    picked = evaluations.iloc[[row for _, row in picks]]
    prefixes = ("objective", "true", "constraint", "sd", "mean", "param", "detail")
    described = [picked.filter(regex=f"^{prefix}_") for prefix in prefixes]
    choices = pd.concat(
        [picked.filter([*RUN, "evaluation", "curve_step"]), *described, picked.filter(["folder"])], axis=1
    )
    choices.insert(0, "problem", problem.name)
    choices.insert(3, "rule", [name for name, _ in picks])
    return choices
