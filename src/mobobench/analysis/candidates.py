"""The rows from which a model is picked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mobobench.core.arrays import Indices
from mobobench.core.constraints import Constraint
from mobobench.store.frames import meets
from mobobench.store.records import TRIAL


def with_confirmed_means(
    evaluations: pd.DataFrame, confirmations: pd.DataFrame | None, constraints: Sequence[Constraint]
) -> pd.DataFrame:
    """Where `confirm` measured fronts again, those rows alone have values: their means, with `sd_<name>` beside them.

    The first measurement is left out, since it was chosen for being good. A further number's mean is `mean_<name>`.
    """
    if confirmations is None:
        return evaluations
    confirmed = confirmations[(confirmations["origin"] == "confirm") & (confirmations["status"] != "failed")]
    if confirmed.empty:
        return evaluations
    outputs, details = (list(confirmed.filter(regex=f"^{prefix}_")) for prefix in ("(objective|constraint)", "detail"))
    keys, rows = model_keys(confirmed), model_keys(evaluations)
    repeats = confirmed.groupby([keys.get_level_values(name) for name in keys.names])
    means, spreads, of_details = (
        part.reindex(rows).set_axis(evaluations.index)
        for part in (repeats[outputs].mean(), repeats[outputs].std(), repeats[details].mean())
    )
    frame = evaluations.assign(**means, **_renamed(spreads, "sd"), **_renamed(of_details, "mean"))
    return frame.assign(
        confirmed=repeats.size().reindex(rows, fill_value=0).to_numpy(), feasible=meets(frame, constraints)
    )


def is_from_elsewhere(rows: pd.DataFrame) -> Indices:
    """A mask of the rows of a `history`. What an own loop tells unasked has that origin too, but is of today."""
    return rows["evaluation"].to_numpy() < 0


def model_keys(rows: pd.DataFrame) -> pd.MultiIndex:
    """Which model each row is of: a trial and, on a curve, a step."""
    return pd.MultiIndex.from_frame(rows.reindex(columns=[*TRIAL, "curve_step"]).fillna({"curve_step": -1.0}))


def _renamed(columns: pd.DataFrame, prefix: str) -> pd.DataFrame:
    return columns.rename(columns=lambda name: f"{prefix}_{name.partition('_')[2]}")


def nearest_to_feasible(evaluations: pd.DataFrame, constraints: Sequence[Constraint]) -> pd.Series | None:
    """The row that passes its bounds by the fewest standard deviations in all."""
    if (good := evaluations.dropna(subset=[f"constraint_{c.name}" for c in constraints])).empty:
        return None
    misses = np.zeros(len(good))
    for constraint in constraints:
        values = good[f"constraint_{constraint.name}"].to_numpy()
        misses += np.abs(values - values.clip(*constraint.interval)) / (values.std() or 1.0)
    return good.iloc[misses.argmin()]
