"""The runs of a published study, weighed so that each family counts once. Every claim about `occam` comes from here."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from mobobench.analysis.resampling import RESAMPLES, family_weights
from mobobench.report.tables.families import FLOOR
from mobobench.results.folder import Results
from publication.claims.evidence import Estimate
from publication.folders import published

OURS, FIRST_RECIPE = "occam", "occam-1"
SEALED = ["nmt", "nasgraph", "yahpo/iaml_glmnet", "wfg", "car-side-impact", "penicillin"]
"""The families on which it never ran before it was frozen."""
SLOW_STUDIES = ["rivals", "rivals-four-objectives"]


@dataclass(frozen=True)
class Board:
    results: Results
    scores: pd.DataFrame
    """Some of the study's runs, each with its `family`."""

    def only(self, column: str, *values: str) -> "Board":
        return Board(self.results, self.scores[self.scores[column].isin(values)])

    def without(self, column: str, *values: str) -> "Board":
        return Board(self.results, self.scores[~self.scores[column].isin(values)])

    @cached_property
    def logs(self) -> pd.DataFrame:
        """Of regrets. A row per family, problem and seed, and a column per method."""
        regrets = self.scores.pivot(index=["family", "problem", "seed"], columns="method", values="hv_regret")
        return np.log(regrets.clip(lower=0) + FLOOR)

    @cached_property
    def by_problem(self) -> pd.DataFrame:
        """Geometric means over seeds, in the study's order. NaN where a method did not run."""
        return np.exp(self.logs.groupby("problem").mean()).loc[self.scores["problem"].unique()]

    @cached_property
    def by_family(self) -> pd.DataFrame:
        return np.exp(self.logs.groupby("family").mean()).loc[self.scores["family"].unique()]

    @property
    def regrets(self) -> pd.Series:
        return np.exp(np.log(self.by_family).mean())

    @property
    def order(self) -> list[str]:
        """The best first, by their regrets as multiples of ours."""
        multiples = np.log(self.by_family.div(self.by_family[OURS], axis=0)).mean().round(12)
        return sorted(multiples.index, key=lambda method: (multiples[method], method != OURS))

    @property
    def rivals(self) -> list[str]:
        return [method for method in self.order if method != OURS]

    @cached_property
    def _log_seconds(self) -> pd.DataFrame:
        return np.log(self.scores.pivot_table("optimizer_seconds", "family", "method", "median"))

    @property
    def seconds(self) -> pd.Series:
        """The optimizer's CPU time for a run: the geometric mean over families of the median."""
        return np.exp(self._log_seconds.mean())

    @property
    def slowness(self) -> pd.Series:
        """Each rival's CPU time as a multiple of ours, over the families on which it ran."""
        return np.exp(self._log_seconds.sub(self._log_seconds[OURS], axis=0).mean()).drop(OURS)

    def share(self, rival: str) -> Estimate:
        """Our regret as a share of the rival's. The 95% interval resamples families, then problems, then seeds."""
        ratios = (self.logs[OURS] - self.logs[rival]).dropna().unstack("seed")
        rng, seeds = np.random.default_rng(0), ratios.shape[1]
        drawn = np.column_stack([rng.choice(row, (RESAMPLES, seeds)).mean(axis=1) for row in ratios.to_numpy()])
        weights = family_weights(pd.factorize(ratios.index.get_level_values("family"))[0])
        low, high = np.quantile((weights * drawn).sum(axis=1), [0.025, 0.975])
        return Estimate(*np.exp([ratios.mean(axis=1).groupby("family").mean().mean(), low, high]))


@cache
def board(*studies: str) -> Board:
    """Several studies must have the same seeds and no problem in common. `results` are the first one's."""
    parts = [published(study) for study in studies]
    scores = [part.scores.assign(family=part.scores["problem"].map(part.study.families)) for part in parts]
    return Board(parts[0], pd.concat(scores, ignore_index=True))
