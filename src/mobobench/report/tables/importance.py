"""Which parameters matter for each objective."""

import math
from collections.abc import Iterator

import pandas as pd

from mobobench.analysis.importance import Effect, Importances, importances, trials_needed, usable_trials
from mobobench.core.values import as_text
from mobobench.core.words import counted
from mobobench.report.numbers import MISSING
from mobobench.report.tables.table import Table
from mobobench.store.folder import ProblemResults
from mobobench.tuner.checking.wording import figure


def withheld(problem: ProblemResults) -> list[str]:
    """Why importances are missing, where they are."""
    found = problem.derived(importances)
    if not found:
        have = counted(len(usable_trials(problem)), "trial")
        return [
            f"Importances are withheld: they take {trials_needed(problem)} trials with a result, and there are {have}."
        ]
    return [
        f"Importances for {one.objective.name} are withheld: the parameters predict only {one.explained:.0%} of its "
        "variance. It may be constant or noisy, or need more trials."
        for one in found
        if not one.effects
    ]


def _how(effect: Effect) -> str:
    if effect.where is None:
        return "little effect"
    if effect.where in ("low", "high"):
        return f"better when {effect.where}"
    return f"best with {as_text(effect.best)}" if effect.where == "choice" else f"best near {figure(effect.best, 3)}"


def _table(place: int, found: Importances) -> Table:
    name = found.objective.name
    data = [(effect.parameter, _how(effect), effect.share) for effect in found.effects]
    data += [(parameter, "too few to judge", math.nan) for parameter in found.unjudged]
    return Table(
        name=f"importance-{place}",
        title=f"What matters for {name}",
        caption=(
            f"Each parameter's share of the variation in {name} over the ranges, where it is active, by a model that "
            f"predicts {found.explained:.0%} of its variance. It knows little of where the search has not been."
            + (" Too few trials had or varied those without a share." if found.unjudged else "")
        ),
        data=pd.DataFrame(data, columns=["parameter", "effect", "share"]),
        header=["Parameter", "Effect", "Share"],
        rows=[[parameter, how, MISSING if math.isnan(share) else f"{share:.0%}"] for parameter, how, share in data],
        strong={(row, 0) for row, effect in enumerate(found.effects) if effect.where},
        text_columns=2,
    )


def importance(problem: ProblemResults) -> Iterator[Table]:
    return (_table(place, found) for place, found in enumerate(problem.derived(importances), start=1) if found.effects)
