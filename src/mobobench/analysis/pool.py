"""The models of all runs on a problem together, and today's start among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mobobench.analysis.candidates import is_from_elsewhere, with_confirmed_means
from mobobench.analysis.scale import feasible_values, observed_values
from mobobench.core.arrays import Array, Indices
from mobobench.core.objectives import Objective, minimized, on_front
from mobobench.core.values import Configuration, stands_for
from mobobench.store.columns import configurations_in
from mobobench.store.records import TRIAL, ProblemRecord


@dataclass(frozen=True)
class Pool:
    """A model that ended past the budget is a model all the same."""

    rows: pd.DataFrame
    objectives: tuple[Objective, ...]
    is_start: Indices
    """A mask of the rows that have the first `start` configuration, trained to its end."""
    start_trials: pd.DataFrame
    """All evaluations that had that configuration."""

    @classmethod
    def of(
        cls,
        record: ProblemRecord,
        evaluations: pd.DataFrame,
        outcomes: pd.DataFrame,
        confirmations: pd.DataFrame | None,
        starts: Sequence[Configuration],
    ) -> "Pool":
        objectives, rows = record.objectives, with_confirmed_means(outcomes, confirmations, record.constraints)
        if not starts:
            return cls(rows, objectives, np.zeros(len(rows), dtype=bool), evaluations[:0])
        trials = _trials_with(starts[0], evaluations, record)
        if (trials["origin"] == "repeat").any():
            trials = trials[~is_from_elsewhere(trials)]
        finished = pd.MultiIndex.from_frame(trials.loc[trials["status"] == "ok", TRIAL])
        is_last_step = ~outcomes.duplicated(TRIAL, keep="last").to_numpy()
        is_start = pd.MultiIndex.from_frame(outcomes[TRIAL]).isin(finished) & is_last_step
        if "confirmed" in rows and not rows.loc[is_start, "confirmed"].any():
            # The start must stay on offer in case nothing on the front holds up.
            measured = list(outcomes.filter(regex="^(objective_|constraint_|feasible$)"))
            rows.loc[is_start, measured] = outcomes.loc[is_start, measured]
        return cls(rows, objectives, is_start, trials)

    @cached_property
    def values(self) -> Array:
        """Of the rows that can be picked."""
        return np.where(self.is_unmeasured[:, None], np.nan, feasible_values(self.rows, self.objectives))

    @cached_property
    def is_unmeasured(self) -> Indices:
        """A mask of the rows whose values rest on a history alone."""
        return is_from_elsewhere(self.rows) & (np.asarray(self.rows.get("confirmed", 0)) == 0)

    @cached_property
    def start(self) -> int | None:
        """The row to compare with. Each rival counts with its best measurement, so the start does too."""
        scores = self.objectives[0].sign * observed_values(self.rows, self.objectives)[:, 0]
        rows = np.flatnonzero(self.is_start & ~np.isnan(scores))
        return int(rows[scores[rows].argmin()]) if len(rows) else None

    @cached_property
    def start_values(self) -> list[float]:
        """Also if it breaks a constraint. Empty if it has none."""
        return [] if self.start is None else observed_values(self.rows, self.objectives)[self.start].tolist()

    @cached_property
    def front(self) -> Indices:
        """Rows, from the best first objective to the worst. The start stands for those that only equal it."""
        order = np.argsort(~self.is_start, kind="stable")
        rows = order[on_front(self.values[order], self.objectives)]
        return rows[np.lexsort(minimized(self.values[rows], self.objectives).T[::-1])]


def _trials_with(wanted: Configuration, evaluations: pd.DataFrame, record: ProblemRecord) -> pd.DataFrame:
    """Whatever their origin. A parameter that only one side has is inactive, since both lie in the space."""
    inside = evaluations[evaluations["in_space"]]
    matches = [
        all(
            stands_for(found[name], wanted[name], record.mixed_values.get(name, ())) for name in found if name in wanted
        )
        for found in configurations_in(inside, record.parameters, record.mixed_values)
    ]
    return inside[np.array(matches, dtype=bool)]
