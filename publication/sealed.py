"""`occam` on the families that it had never seen: the README's headline, and the tables behind it."""

import numpy as np

from mobobench.analysis.significance import signed_rank_p, signed_ranks
from mobobench.report.numbers import number
from publication import markdown
from publication.board import FIRST_RECIPE, OURS, SLOW_STUDIES, Board, board
from publication.leaderboard import SHARE, share


def headline() -> str:
    runs = board("sealed")
    rows = [[f"`{m}`", f"{runs.regrets[m]:.3f}", share(runs, m), f"{runs.seconds[m]:.2f}"] for m in runs.order]
    return markdown.table(["Method", "Regret", SHARE, "CPU s a run"], rows)


def _beside(runs: Board, rival: str) -> str:
    regrets = runs.by_family
    ranks = signed_ranks(np.log(regrets[OURS] / regrets[rival]).to_numpy())
    p, ahead, behind = signed_rank_p(ranks), (ranks < 0).sum(), (ranks > 0).sum()
    verdict = "significant" if p <= runs.results.study.level else "not significant"
    return f"ahead on {ahead} families and behind on {behind}, which is {verdict} (p = {number(p, 2)})"


def _lead(runs: Board) -> str:
    rival, other = runs.rivals[0], runs.without("method", FIRST_RECIPE).rivals[0]
    lead = (
        f"`{OURS}` has {runs.share(rival):.2f} of the regret of its strongest rival, `{rival}`: {_beside(runs, rival)}."
    )
    if other == rival:
        return lead
    behind_it = f"`{other}`: {runs.share(other):.2f}, {_beside(runs, other)}"
    return f"{lead} That rival is its own first recipe. The next is {behind_it}."


def _behind(runs: Board) -> str:
    regrets = runs.by_family
    multiples = (regrets[OURS] / regrets.min(axis=1)).sort_values(ascending=False)
    if not len(lost := multiples[multiples > 1]):
        return "It has the least regret on every family."
    worst = lost.index[0]
    order = runs.only("family", worst).order
    return (
        f"Another method wins on {markdown.names(lost.index)}. At worst, on `{worst}`, `{OURS}` has {lost.iloc[0]:.2f} "
        f"times the regret of `{order[0]}`, and place {order.index(OURS) + 1} of {len(order)}."
    )


def _slow_rivals() -> str:
    runs = board(*SLOW_STUDIES)
    rival, multiples = runs.rivals[0], runs.slowness
    lost = (runs.by_family[OURS] / runs.by_family[rival]).loc[lambda ratios: ratios > 1]
    return (
        f"With {len(runs.results.study.seeds)} seeds on {len(runs.by_problem)} of these problems, the strongest of "
        f"{markdown.names(runs.rivals)} is `{rival}`. `{OURS}` has {runs.share(rival):.2f} of its regret, but loses "
        f"to it on {markdown.names(lost.index)}, with up to {lost.max():.1f} times its regret. These rivals take "
        f"{multiples.min():.0f} to {multiples.max():.0f} times the CPU time."
    )


def headline_claims() -> str:
    return "\n".join(map(markdown.bullet, [_lead(board("sealed")), _behind(board("sealed")), _slow_rivals()]))


def verdict() -> str:
    return markdown.paragraph(f"{_lead(board('sealed'))} {_behind(board('sealed'))}")


def cpu_times() -> str:
    runs, rows = board(*SLOW_STUDIES), []
    seconds = runs.scores.pivot_table("optimizer_seconds", "problem", "method")
    for problem, regrets in runs.by_problem.iterrows():
        for method in regrets[[OURS, "optuna-gp", "ax"]].dropna().index:
            own, ours = seconds.loc[problem, [method, OURS]]
            cells = number(regrets[method], 2), number(own, 2), f"{own / ours:,.0f}"
            rows.append([str(problem), f"`{method}`", *cells])
    return markdown.table(["Problem", "Method", "Regret", "CPU s", f"As a multiple of `{OURS}`'s"], rows, 2)
