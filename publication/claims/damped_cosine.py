"""The SUCB paper's toy study (Liu et al., section IV): EI against UCB on exp(−x)·cos 2πx."""

from collections.abc import Iterator

import numpy as np

from publication.claims.evidence import Claim, mean
from publication.folders import published_problem

# The function is positive within a quarter of each whole number. That is the lobe of a peak.
_LOBE = 0.25
_PEAKS = 11


def claims() -> Iterator[Claim]:
    problem = published_problem("damped-cosine")
    rows = problem.evaluations
    x, runs = rows["param_x"], [rows["seed"], rows["method"]]
    lobe = x.round().where((x - x.round()).abs() < _LOBE)

    found = ((x == 0) & (rows["step"] <= 2)).groupby(runs).any().unstack()
    yield Claim.about(
        "Both pick the optimum right after the initial design",
        "Runs that have it by step 2",
        {f"`{name}`": mean(found[name]) for name in problem.methods},
        ".0%",
        lambda share: share.reaches(0.9),
    )

    assert problem.snapshots is not None
    highest = problem.snapshots.query("method == 'ei' and param_x > 0").groupby("step")["acquisition"].max()
    orders = np.log10(highest[0] / highest[10])
    yield Claim(
        "EI's magnitude collapses, to under 0.001 at the end",
        f"In the first run it falls {orders:.1f} orders by step 10, and ends at {highest[20]:.0e} away from x = 0",
        "holds" if highest[20] < 1e-3 else "does not hold",
    )

    searched = rows["step"] > 0
    near = (lobe[searched] == 0).groupby([part[searched] for part in runs]).mean().unstack()
    yield Claim.about(
        "EI then samples almost only around the optimum",
        "Its steps within the first lobe",
        {"": mean(near["ei"])},
        ".0%",
        lambda share: share.reaches(0.5),
    )

    covered = lobe.groupby(runs).nunique().unstack()
    yield Claim.about(
        "UCB covers every peak",
        f"Lobes sampled, of {_PEAKS}",
        {"": mean(covered["ucb"])},
        ".1f",
        lambda lobes: lobes.reaches(_PEAKS - 1),
    )
    yield Claim.about(
        "It covers more of them than EI", "Further lobes", {"": mean(covered["ucb"] - covered["ei"])}, "+.1f"
    )
