"""A study as jobs. A block of runs is named after all that it depends on, so other edits do not repeat it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mobobench.core import files
from mobobench.core.files import digest
from mobobench.core.settings import ACROSS
from mobobench.methods.base import MethodSpec
from mobobench.methods.imported import Imported
from mobobench.problems.base import ProblemSpec
from mobobench.problems.live import LiveProblem, LiveSpec
from mobobench.store.description import study_record
from mobobench.store.format1 import Format1Logs
from mobobench.store.live.log import METHOD_KEY
from mobobench.store.sources.choice import Choice, choose_source, described, described_problem, stored_sources
from mobobench.store.sources.hints import earlier_searches, hint_file
from mobobench.study.fingerprint import code_digest, entry_digest
from mobobench.study.study import Study
from mobobench.tuner.earlier.search import EarlierSearch, keep_searches
from mobobench.workflow.job import Block, Job
from mobobench.workflow.rules import is_on_cluster

# Long enough that a job's start-up hardly counts, short enough to spread a study over many cores.
_JOB_SECONDS = 120
_MAX_SEEDS_PER_JOB = 50


class Plan:
    """It reads the results, and writes nothing but in `describe_jobs` and `save_sources`."""

    def __init__(self, study: Study, folder: Path, fresh: bool = False, keep: bool = False) -> None:
        """With `fresh`, live problems leave their evaluations so far behind. With `keep`, no change makes them."""
        self.study, self.folder, self.fresh, self._keep = study, folder, fresh, keep
        self.results = Path("results", study.name)
        self.imported = [method for method in study.methods if isinstance(method, Imported)]
        self.live = {spec.name: spec for spec in study.problems if isinstance(spec, LiveSpec)}

    @cached_property
    def format1_logs(self) -> dict[str, Format1Logs]:
        return {name: Format1Logs(self.results, spec, self.study.budget_of(spec)) for name, spec in self.live.items()}

    @cached_property
    def problem_sources(self) -> dict[str, Choice]:
        choices = {}
        for name, spec in self.live.items():
            parent, today = self.results / "journal" / name, described_problem(spec, self.study, self.results)
            known = stored_sources(parent) | self.format1_logs[name].sources(today)
            choices[name] = choose_source(parent, known, today, spec.folder, self.fresh, self._keep)
        return choices

    @cached_property
    def method_sources(self) -> dict[str, Choice]:
        choices = {}
        for method in self.study.methods:
            if method.code_files():
                parent = self.results / "journal" / ".methods" / method.name
                today = described(method, {"use": method.use}, [self.results])
                choice = choose_source(parent, stored_sources(parent), today, method.folder, keep=self._keep)
                has_other_docstrings = any(change.endswith(".py") for change in choice.doubts)
                choices[method.name] = choice.afresh() if has_other_docstrings else choice
        return choices

    @cached_property
    def earlier_searches(self) -> dict[str, list[EarlierSearch]]:
        """A comparison never learns from its own past, which some of its methods made and others did not."""
        is_tuned = len(self.study.methods) == 1
        return {
            name: earlier_searches(LiveProblem(self.live[name]), choice, is_tuned and not self.fresh)
            for name, choice in self.problem_sources.items()
        }

    def save_sources(self) -> None:
        for name, choice in self.problem_sources.items():
            keep_searches(hint_file(choice.home), self.earlier_searches[name])
        for choice in [*self.problem_sources.values(), *self.method_sources.values()]:
            choice.save()

    @cached_property
    def job(self) -> Job:
        """That of the whole study."""
        study, included, blocks = self.study, [], list[Block]()
        if study.include:
            from mobobench.store.included import find_included  # It loads pandas.

            included = find_included(study, self.folder, self.results)
        taken = {(runs.problem, runs.method, seed) for runs in included for seed in runs.seeds}
        for spec in study.problems:
            for method in (method for method in study.methods_for(spec) if method not in self.imported):
                seeds = [seed for seed in study.seeds if (spec.name, method.name, seed) not in taken]
                blocks += self._blocks(spec, method, seeds)
        return Job(
            settings=study.model_dump(mode="json", exclude_unset=True),
            folder=os.path.relpath(self.folder),
            record=study_record(study),
            blocks=blocks,
            included=included,
            data_keys=self._problem_digests,
            code=code_digest(),
        )

    def _blocks(self, problem: ProblemSpec, method: MethodSpec, wanted: list[int]) -> Iterator[Block]:
        study, budget = self.study, self.study.budget_of(problem)
        problem_source, method_source = self.problem_sources.get(problem.name), self.method_sources.get(method.name)
        options = method.model_dump_json(exclude={"name"}, exclude_defaults=True)
        method_key = digest(options, method_source and method_source.stored.key)
        learns_from = self.earlier_searches.get(problem.name, [])
        if any(search.is_own for search in learns_from):  # So that a later comparison does not take these runs.
            method_key = digest(method_key, "hinted")
        version = digest(self._problem_digests[problem.name], method_key, budget, study.design)
        if study.aim_of(problem):
            version = digest(version, "aimed", study.level)
        if study.ask_again and method.is_foreign:
            version = digest(version, "ask_again")
        if problem_source:
            store = self._live_store(problem_source.home, method, method_key)
            version = digest(version, problem_source.stored.key, store.name)
        else:
            store = self.results / "work" / "runs" / problem.name / version
        size = study.seeds_per_job or self._seeds_per_job(problem, method)
        for start in range(0, len(wanted), size):
            seeds = wanted[start : start + size]
            yield Block(
                problem=problem.name,
                method=method.name,
                name=f"seed{seeds[0]}-{digest(version, seeds)[:10]}",
                seeds=seeds,
                store=str(store.relative_to(self.results)),
                method_key=method_key,
                problem_source=str(problem_source.home.relative_to(self.results)) if problem_source else None,
                method_source=str(method_source.home.relative_to(self.results)) if method_source else None,
                learns_from=[search.name for search in learns_from],
            )

    def _live_store(self, home: Path, method: MethodSpec, method_key: str) -> Path:
        """In a comparison, a method whose options or code have changed is another, and gets runs of its own."""
        stores = [home / method.name]
        while (stores[-1] / METHOD_KEY).exists():
            if (stores[-1] / METHOD_KEY).read_text() == method_key:
                return stores[-1]
            stores.append(home / f"{method.name}@{len(stores) + 1}")
        *used, unused = stores
        return used[-1] if used and len(self.study.methods) == 1 else unused

    @cached_property
    def _problem_digests(self) -> dict[str, str]:
        return {problem.name: entry_digest(problem) for problem in self.study.problems}

    def _seeds_per_job(self, problem: ProblemSpec, method: MethodSpec) -> int:
        if problem.runs_alone or is_on_cluster(problem):  # So that they can take turns, or run side by side.
            return 1
        budget = self.study.budget_of(problem)
        choosing = method.seconds(budget, len(problem.full_objectives))
        seconds = problem.seconds_per_evaluation * budget.evaluations + choosing
        return max(1, min(_MAX_SEEDS_PER_JOB, int(_JOB_SECONDS / seconds)))

    @cached_property
    def new_descriptions(self) -> dict[str, str]:
        """Those of the jobs to make again. Snakemake does not look for a missing file behind one that exists."""
        jobs = {ACROSS: self.job} | {problem.name: self.job.of(problem.name) for problem in self.study.problems}
        texts = {name: job.model_dump_json() for name, job in jobs.items()}
        choices = [*self.problem_sources.values(), *self.method_sources.values()]
        # The results hold the checksums of the user's modules, which even a comment changes.
        if self._lacks_a_result_file() or any(choice.has_rewritten_files for choice in choices):
            return texts
        paths = {name: Job.path(self.results, name) for name in texts}
        stored = {name: path.read_text("utf-8").partition("\n")[0] for name, path in paths.items() if path.exists()}
        return {name: text for name, text in texts.items() if text != stored.get(name) or name in self.unfinished}

    @cached_property
    def unfinished(self) -> set[str]:
        """The problems that have runs to make."""
        return {block.problem for block in self.job.blocks if not block.is_done(self.results)}

    def _lacks_a_result_file(self) -> bool:
        with suppress(OSError, ValueError, KeyError, TypeError):
            listed = json.loads((self.results / "manifest.json").read_bytes())["files"]
            return not all((self.results / name).exists() for name in listed)
        return False

    def describe_jobs(self, folder: Path) -> dict[str, Path]:
        """Writes the new descriptions, which a dry run puts into another folder than the results."""
        for name, text in self.new_descriptions.items():
            # With the time, since Snakemake overlooks a new file that has the old content.
            files.write(Job.path(folder, name), f"{text}\n{time.time()}\n")
        return {name: Job.path(folder, name) for name in self.new_descriptions}
