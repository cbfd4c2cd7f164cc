"""`include`: which runs of another study are the ones that this study would compute, and reading them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import pandas as pd

from mobobench.core.errors import InputError, naming
from mobobench.core.files import digest, file_digest
from mobobench.core.settings import Entry
from mobobench.core.trial import Report, Trial
from mobobench.methods.registry import METHODS
from mobobench.problems.base import ProblemSpec
from mobobench.problems.live import LiveSpec
from mobobench.problems.registry import PROBLEMS
from mobobench.store.description import budget_record, entry_record
from mobobench.store.folder import ProblemResults, Results
from mobobench.store.frames import steps_in, trials_in, with_pauses
from mobobench.store.manifest import Manifest, read_manifest
from mobobench.store.records import RUN, EntryRecord
from mobobench.store.runs import IMPORTED, IncludedRuns, Run
from mobobench.study.inheritance import locate
from mobobench.study.portable import original_path, portable_options
from mobobench.study.study import Study
from mobobench.system.registry import Registry


def find_included(study: Study, folder: Path, own_results: Path) -> list[IncludedRuns]:
    """Where several studies have a run, the first gives it. Live evaluations stay with their own study."""
    included: list[IncludedRuns] = []
    for given in study.include:
        home = locate(given, folder)
        if home == own_results.resolve():
            raise InputError(f"include: {given!r} holds this study's own results. Give the study another name.")
        with naming(f"include: {given}"):
            theirs, manifest = Results(home), read_manifest(home)
            names = {entry.name for entry in theirs.study.problems}
            for spec in study.problems:
                if spec.name in names and not isinstance(spec, LiveSpec):
                    included += _included_from(study, spec, ProblemResults(theirs, spec.name), manifest, included)
    return included


def _included_from(
    study: Study, spec: ProblemSpec, stored: ProblemResults, manifest: Manifest, earlier: list[IncludedRuns]
) -> list[IncludedRuns]:
    _check_comparable(study, spec, stored)
    about = {"problem": spec.name, "folder": str(stored.results.folder), "key": _checked_key(stored, manifest)}
    runs = stored.runs.merge(stored.scores[[*RUN, "repeats"]], on=RUN)
    included = []
    for method in study.methods_for(spec):
        usable = runs[(runs["method_version"] == method.version) & (runs["source"] != IMPORTED)]
        if method.is_foreign and study.ask_again != stored.results.study.ask_again:
            # One that never repeated would not have been asked again.
            usable = usable[(usable["repeats"] == 0) & study.ask_again]
        same_pair = [part for part in earlier if (part.problem, part.method) == (spec.name, method.name)]
        taken = {seed for part in same_pair for seed in part.seeds}
        for theirs in stored.results.study.methods:
            offered = set(usable.loc[usable["method"] == theirs.name, "seed"]) - taken
            seeds = [seed for seed in study.seeds if seed in offered]
            if seeds and not _differences(theirs, method, METHODS):
                included.append(IncludedRuns(method=method.name, known_as=theirs.name, seeds=seeds, **about))
                taken.update(seeds)
    return included


def _differences(theirs: EntryRecord, ours: Entry, registry: Registry) -> dict[str, tuple[Any, Any]]:
    """Their value and ours, for each key that differs. Keys that came later than their release are at the default."""
    mine = entry_record(ours)
    if theirs.use != mine.use:
        return {"use": (theirs.use, mine.use)}
    options = theirs.options
    with suppress(ValueError):
        options = portable_options(registry.parse({"name": ours.name, "use": ours.use, **options}, ours.folder))
    for name in theirs.checksums.keys() - mine.checksums.keys():  # What their code turned out to use.
        path = original_path(ours, name)
        if ours.code_files() and path.is_file():
            mine.checksums[name] = file_digest(path)
    sides = [
        {**given, **{f"checksum of {name}": value for name, value in entry.checksums.items() if name != "front"}}
        for given, entry in ((options, theirs), (mine.options, mine))
    ]
    keys = [key for key in {**sides[0], **sides[1]} if key not in ("name", "use", "budget", "family")]
    return {key: (sides[0].get(key), sides[1].get(key)) for key in keys if sides[0].get(key) != sides[1].get(key)}


def _check_comparable(study: Study, spec: ProblemSpec, stored: ProblemResults) -> None:
    differences = _differences(stored.entry, spec, PROBLEMS)
    if stored.results.study.design != study.design:
        differences["design"] = stored.results.study.design, study.design
    budget = budget_record(study.budget_of(spec))
    if stored.budget != budget:
        theirs, ours = (side.model_dump(exclude={"steps"}, exclude_none=True) for side in (stored.budget, budget))
        differences["budget"] = theirs, ours
    if differences:
        key, (then, now) = next(iter(differences.items()))
        raise InputError(
            f"its runs on {spec.name} have another {key}: {then}, where this study has {now}. "
            "Use the same, or give the problem another name, and all its runs are computed."
        )


def _checked_key(stored: ProblemResults, manifest: Manifest) -> str:
    """The digest of the files that the runs are read from."""
    parts = ["evaluations", "steps", *(["reports"] if stored.record.curve else [])]
    names = [f"{part}/{stored.name}.parquet" for part in parts]
    for name in names:
        path = stored.results.folder / name
        if not path.is_file() or file_digest(path) != manifest.files.get(name):
            raise InputError(f"{name} is missing, or has the wrong checksum.")
    return digest([manifest.files[name] for name in names])


def read_included(part: IncludedRuns, stored: ProblemResults) -> Iterator[Run]:
    def by_seed(frame: pd.DataFrame) -> dict[Any, pd.DataFrame]:
        return dict(list(frame[frame["method"] == part.known_as].groupby("seed")))

    evaluations, steps, runs = by_seed(stored.evaluations), by_seed(stored.steps), by_seed(stored.runs)
    reports = {} if stored.reports is None else by_seed(stored.reports)
    for seed in part.seeds:
        about, trials = runs[seed].iloc[0], _whole_trials(evaluations[seed], steps[seed], stored)
        if seed in reports:
            curves = steps_in(reports[seed], stored.record)
            trials = [
                replace(t, reports=curves.get(t.number, ()) + (() if t.has_result else t.reports)) for t in trials
            ]
            if "started" in reports[seed]:
                parts = dict(list(reports[seed].dropna(subset="started").groupby("evaluation")))
                trials = [with_pauses(t, parts[t.number]) if t.number in parts else t for t in trials]
        yield Run(
            seed=seed,
            trials=trials,
            method_version=int(about["method_version"]),
            environment=stored.environments[about["environment"]],
            source=about["source"] if pd.notna(about["source"]) else stored.results.study.name,
        )


def _whole_trials(rows: pd.DataFrame, steps: pd.DataFrame, stored: ProblemResults) -> list[Trial]:
    if rows["ended"].isna().all() and rows["cost"].notna().all():  # Format 1 has no times, and had one worker.
        moments = list(accumulate(rows["cost"], initial=0.0))
        rows = rows.assign(started=moments[:-1], ended=moments[1:])
    shares = (steps.set_index("step")["optimizer_seconds"] / rows["step"].value_counts()).to_dict()
    others = rows[["cost", "started", "reason"]].astype(object)
    truths = rows.filter(regex="^true_").rename(columns=lambda name: name.removeprefix("true_")).to_dict("records")
    return [
        replace(
            trial,
            reports=(Report(trial.values, cost, truth if trial.state == "ok" else None),),
            started=started,
            reason=reason,
            optimizer_seconds=shares[trial.batch],
        )
        for trial, (cost, started, reason), truth in zip(
            trials_in(rows, stored.record),
            others.where(others.notna(), None).to_numpy().tolist(),
            truths or [None] * len(rows),
            strict=True,
        )
    ]
