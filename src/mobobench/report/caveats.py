"""What a reader must know before trusting a problem's scores."""

from collections.abc import Iterator

import pandas as pd

from mobobench.analysis.indicators import hypervolume
from mobobench.analysis.scale import normalize, observed_values
from mobobench.core.objectives import PENALTY
from mobobench.core.words import counted, listed
from mobobench.report.tables.live_models import slow_int8_warning
from mobobench.store.folder import ProblemResults, Results
from mobobench.store.runs import IMPORTED
from mobobench.system.text import TEXT
from mobobench.tuner.checking.wording import against


def caveats(problem: ProblemResults) -> list[str]:
    parts = [_setting(problem), _trials(problem), _checks(problem)]
    if problem.results.study.compares:
        parts += [comparability(problem), _scale(problem)]
    return [*slow_int8_warning(problem), *problem.record.notes, *(note for part in parts for note in part)]


def sources(results: Results) -> list[str]:
    """Of the runs that this study did not compute."""
    runs, notes = pd.concat(problem.runs[["method", "source"]].astype(TEXT) for problem in results.problems()), []
    for source, own in runs.groupby("source", sort=False):
        if source == IMPORTED:
            notes.append(
                f"The runs of {listed(list(own['method'].unique()))} were imported. They may have had other initial "
                "designs, and nothing shows how they were chosen or what CPU time they took."
            )
        else:
            notes.append(
                f"{len(own):,} of {counted(len(runs), 'run')} were included from the study {source}. "
                "Their CPU times may be those of another machine."
            )
    return notes


def _setting(problem: ProblemResults) -> Iterator[str]:
    study, record, name = problem.results.study, problem.record, problem.name
    yield from (f"{d.method} declined {name}: {d.reason}." for d in study.declined if d.problem == name)
    for objective in record.objectives:
        if objective.limit is not None:
            side = "above" if objective.goal == "min" else "below"
            limit = against(objective.limit, [(objective.limit, objective.limit)])
            yield f"On {name}, evaluations with {objective.name} {side} {limit} do not count."
    if record.size and record.size < problem.budget.evaluations and not (problem.budget.cost or problem.budget.hours):
        yield f"{name} ran out of configurations, so runs stopped once they had tried all {record.size:,}."


def _trials(problem: ProblemResults) -> Iterator[str]:
    own, name = problem.evaluations.query("origin != 'history'"), problem.name
    reasons = own.loc[own["status"] == "failed", "reason"]
    if len(reasons):
        commonest = " ".join(reasons.mode()[0].split())[:200]
        retry = " In a study, --retry-failed tries them again." if problem.record.front == "pooled" else ""
        share = f"{len(reasons):,} of {counted(len(own), 'evaluation')}"
        yield f"On {name}, {share} failed, most often so: {commonest}.{retry}"
    if hinted := (own["origin"] == "hint").sum():
        yield f"On {name}, earlier searches hinted at {counted(hinted, 'model')} to try first. No old score counts."
    if outside := (~own["in_space"]).sum():
        yield f"On {name}, the results keep {counted(outside, 'evaluation')} from outside today's parameters."
    if broken := ((own["status"] != "failed") & ~own["feasible"]).sum():
        yield f"On {name}, {broken:,} of {counted(len(own), 'evaluation')} broke a constraint, and do not count."
    if penalties := (own.filter(regex="^objective_").abs() >= PENALTY).any(axis=1).sum():
        yield f"On {name}, {counted(penalties, 'evaluation')} gave a penalty, which counts as a very poor result."
    if stopped := (own["status"] == "stopped").sum():
        yield f"On {name}, {stopped:,} of {counted(len(own), 'training')} were stopped early. Every step counts."
    late = (~own["in_budget"]).sum()
    if late and not problem.record.curve:
        yield f"On {name}, the scores leave out {counted(late, 'evaluation')} that ended past the budget."


def _checks(problem: ProblemResults) -> Iterator[str]:
    """A pick's evidence names the failures of its own run."""
    again = problem.confirmations
    if again is not None and len(problem.runs) > 1 and (failed := again["status"] == "failed").any():
        commonest = " ".join(again.loc[failed, "reason"].mode()[0].split())[:200]
        share = f"{failed.sum():,} of {counted(len(again), 'check')}"
        yield f"On {problem.name}, over all runs, {share} failed, most often so: {commonest}."


def comparability(problem: ProblemResults) -> Iterator[str]:
    evaluations, runs = problem.evaluations, problem.runs
    if extended := list(runs.loc[runs["extended"], "method"].unique()):
        yield (
            f"On {problem.name}, runs of {listed(extended)} were extended: they went on after their settings had "
            "changed, or had failures retried. With the final settings from the start, they might have gone otherwise."
        )
    if earlier := (evaluations["origin"] == "history").sum() // len(runs):
        yield (
            f"On {problem.name}, every run began from {counted(earlier, 'evaluation')} made elsewhere, which count in "
            "its scores. So this compares how the methods go on from those."
        )


def _scale(problem: ProblemResults) -> Iterator[str]:
    record, name = problem.record, problem.name
    if empty := problem.scores["igd_plus"].isna().sum():
        yield f"On {name}, {counted(empty, 'run')} had no evaluation that counts. Such runs rank last."
    if record.aimed_job:  # The rest is about hypervolume.
        return
    if record.front == "best known":
        front = normalize(observed_values(problem.front, record.objectives), record.objectives, record.scale)
        excess = problem.scores["hv"] / hypervolume(front) - 1
        if excess.max() > 0:
            yield (
                f"On {name}, {counted((excess > 0).sum(), 'run')} passed the best known front, by up to "
                f"{100 * excess.max():.2g}% of its hypervolume. Their regret is given as 0; compare them by hv."
            )
    # Where the objectives hardly conflict, the front is so short that its reference point leaves most runs outside.
    outside = (problem.scores["hv"] == 0).sum() - empty
    if outside > len(problem.scores) / 4:
        yield (
            f"On {name}, {counted(outside, 'run')} never came inside the reference point, "
            "and so tie at a regret of 1. Wider `bounds` would tell them apart."
        )
    if record.front == "pooled" and record.bounds_are_fixed:
        yield f"The true front of {name} is unknown. Its scores are against the ideal of its fixed bounds."
    elif record.front == "pooled":
        yield (
            f"The true front of {name} is unknown. Its scores use the front pooled from all runs, "
            "and can change when runs are added."
        )
