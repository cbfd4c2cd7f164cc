"""The tables of measurements in the docs, as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mobobench.analysis.measures import Measure, mean_ranks
from mobobench.analysis.records import ACROSS
from mobobench.report.numbers import number, with_error
from publication.claims.evidence import Claim, estimate
from publication.folders import published, published_problem

REGRET = Measure("hv_regret")
# A study lists first the tables on which occam was developed.
_DEVELOPMENT_TABLES = 7
# The dissertation's cost is a sum over a table's replicates.
_REPLICATES = 5
_TABLE_3_3 = {
    "qei-100-0": ("0.0365", "168,454"),
    "qei-70-30": ("0.0381", "46,174"),
    "qei-50-50": ("0.0387", "39,738"),
    "qehvi": ("0.0380", "46,578"),
    "qnehvi": ("0.0381", "44,501"),
    "sobol": ("0.0357", "99,332"),
}


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---" if column < text_columns else "---:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def claims(found: Iterable[Claim]) -> str:
    rows = ([claim.text, claim.measured, f"**{claim.verdict}**"] for claim in found)
    return _markdown(["Claim", "Measured", "Verdict"], rows, text_columns=3)


def table_3_3() -> str:
    runs = published_problem("dissertation").scores.groupby("method", sort=False)
    rows = []
    for method, scores in runs:
        loss, cost = scores["best_loss"], _REPLICATES * scores["search_cost"]
        theirs = _TABLE_3_3.get(method, ("", ""))
        ours = with_error(loss.mean(), loss.sem()), with_error(cost.mean(), cost.sem())
        rows.append([f"`{method}`", theirs[0], ours[0], theirs[1], ours[1], number(scores["hv_regret"].median(), 2)])
    return _markdown(["Method", "Their loss", "Best loss", "Their cost", "5 × search cost", "Median regret"], rows)


def snapping() -> str:
    problem = published_problem("snapping")
    rows = [
        [
            f"`{method}`",
            with_error(scores["best_loss"].mean(), scores["best_loss"].sem()),
            number(scores["hv_regret"].median(), 2),
            f"{scores['repeats'].mean():.1f}",
            f"{scores['optimizer_seconds'].median():.2f}",
        ]
        for method, scores in problem.scores.groupby("method", sort=False)
    ]
    return _markdown(["Method", "Best loss", "Median regret", "Repeats a run", "CPU s a run"], rows)


def standing(study: str, methods: Sequence[str] = ()) -> str:
    """Against the study's baseline, across problems. By default all methods are shown."""
    results = published(study)
    regrets, seconds = REGRET.by_problem(results), results.scores.groupby("method")["optimizer_seconds"].median()
    tests = results.tests[results.tests["problem"] == ACROSS].set_index("method_a")
    rows = []
    for method, rank in mean_ranks(regrets).items():
        if not methods or method in methods:
            test = tests.loc[method] if method in tests.index else None
            against = ["", ""] if test is None else [f"{test.wins} of {test.n}", number(test.p_holm, 2)]
            rows.append(
                [f"`{method}`", f"{rank:.1f}", f"{regrets[method].median():.3f}", *against, f"{seconds[method]:.2f}"]
            )
    header = ["Method", "Mean rank", "Median regret", "Tables won against `occam`", "Holm's p", "CPU s a run"]
    return _markdown(header, rows)


def regret_ratios() -> str:
    def geometric_mean(ratios: np.ndarray) -> float:
        return np.exp(np.log(ratios).mean())

    rivals = [("leaderboard", "optuna-tpe"), ("leaderboard", "qnehvi"), ("rivals", "optuna-gp"), ("rivals", "pesmo")]
    rows = []
    for study, rival in rivals:
        regrets = REGRET.by_problem(published(study)) + 0.001
        parts = np.split((regrets["occam"] / regrets[rival]).to_numpy(), [_DEVELOPMENT_TABLES])
        seeds = str(len(published(study).study.seeds))
        rows.append([f"`{rival}`", seeds, *(f"{estimate(geometric_mean, part):.2f}" for part in parts)])
    return _markdown(["`occam`'s regret as a share of", "Seeds", "7 development tables", "8 unseen tables"], rows)


def losses() -> str:
    """Each table on which a method's median regret is lower than occam's."""
    rows = []
    for study in ("leaderboard", "rivals"):
        results = published(study)
        tests = results.tests.set_index(["problem", "method_a"])
        for problem, regrets in REGRET.by_problem(results).iterrows():
            ahead: pd.Series = regrets[regrets < regrets["occam"]].sort_values(kind="stable")
            if len(ahead):
                marks = {name: "\\*" * (tests.loc[(problem, name), "better"] == name) for name in ahead.index}
                listed = ", ".join(f"`{name}` {regret:.3f}{marks[name]}" for name, regret in ahead.items())
                rows.append([problem, f"`{study}`", listed, f"{regrets['occam']:.3f}"])
    return _markdown(["Table", "Study", "Ahead of `occam`", "`occam`"], rows, text_columns=3)
