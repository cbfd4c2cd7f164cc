"""Settling a doubt: an evaluation is made again, to see whether it comes out as it did."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mobobench.core.errors import InputError
from mobobench.core.trial import Trial
from mobobench.core.words import listed
from mobobench.problems.live import LiveProblem, LiveSpec
from mobobench.store.live.log import LiveLog
from mobobench.store.sources.changes import Changes
from mobobench.store.sources.files import DATA
from mobobench.store.sources.source import Source

Verdict = Literal["same", "changed", "noisy", "failed", "elsewhere"]
_WHY_UNKNOWN = {
    "noisy": "results differ even between identical calls",
    "failed": "the repeat of an evaluation failed",
    "elsewhere": "evaluations run on the cluster and not here",
}
_MAX_NAMED = 5


def _logs(spec: LiveSpec, results: Path, home: Path) -> list[LiveLog]:
    runs = [log.parent for log in sorted(home.glob("*/*/trials.jsonl"))]
    return [LiveLog(spec, results, run.parent, int(run.name)) for run in runs]


def logged_trials(spec: LiveSpec, results: Path, home: Path) -> list[Trial]:
    """Of all runs of a source, each with its seed."""
    journals = _logs(spec, results, home)
    trials = [replace(trial, seed=journal.seed) for journal in journals for trial in journal.trials()]
    return trials + [trial for journal in journals for trial in journal.confirmations.pending()]


def first_steps(spec: LiveSpec, results: Path, home: Path) -> list[Trial]:
    """Of the interrupted trainings that would go on from a checkpoint, which another program may have written."""
    logs = _logs(spec, results, home) if spec.resumes else []
    begun = [(log.seed, log.folder.training(trial, spec, True).longest) for log in logs for trial in log.pending()]
    return [replace(trial.with_steps(trial.steps[:1], "ok"), seed=seed) for seed, trial in begun if trial.steps]


def settle(
    spec: LiveSpec, source: Source, changes: Changes, trials: list[Trial], repeat: Callable[[Trial], Trial]
) -> Verdict:
    """By one of `trials`. A second repeat tells a change from noise, which is noted in `source`."""
    if not trials:
        return "same"
    names = [output.name for output in spec.outputs if output.name not in spec.measured]
    if not names or names[0] in source.noisy:
        return "noisy"
    trial = _telling(spec, trials, changes)
    print(f"{spec.name}: {named(changes.doubts)} may matter. Repeating trial {trial.number}, to see.", flush=True)
    first = repeat(trial)
    if not first.has_result:
        return "failed"
    different = _different(names, trial, first) - source.noisy
    if different and (changes.edited or names[0] in different):
        second = repeat(trial)
        if not second.has_result:
            return "failed"
        source.noisy |= _different(names, first, second)
        if different - source.noisy:
            return "changed"
        if names[0] in source.noisy:
            return "noisy"
    print(f"{spec.name}: it came out the same, so the evaluations are kept.", flush=True)
    return "same"


def _telling(spec: LiveSpec, trials: list[Trial], changes: Changes) -> Trial:
    """The cheapest, but a weak model may miss an edit to its data, which the best one shows."""
    first = spec.full_objectives[0]
    if any(Path(name).suffix.lower() in DATA for name in changes.edited):
        trial = min(trials, key=lambda trial: first.sign * trial.values[first.name])
    else:
        trial = min(trials, key=lambda trial: trial.cost or 0.0)
    return replace(trial, configuration=LiveProblem(spec).as_given(trial.configuration))


def _different(names: Iterable[str], one: Trial, other: Trial) -> set[str]:
    return {name for name in names if not math.isclose(one.values[name], other.values[name], rel_tol=1e-12)}


def named(changes: list[str]) -> str:
    more = [f"{len(changes) - _MAX_NAMED:,} more"] if len(changes) > _MAX_NAMED else []
    return listed([*changes[:_MAX_NAMED], *more])


def cannot_tell(name: str, changes: Changes, verdict: Verdict) -> InputError:
    return InputError(
        f"{name}: {named(changes.doubts)} changed. Whether that matters is unknown, since {_WHY_UNKNOWN[verdict]}. "
        "To keep the scores, run with --keep. To begin afresh, run with --fresh. Either way, the log is kept."
    )
