"""A study as Snakemake jobs. Each job gets its own settings alone, so other edits do not repeat it."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mobobench.methods.base import MethodSpec
from mobobench.pipeline.fingerprint import PACKAGE, code_digest, digest, entry_digest, files_digest
from mobobench.pipeline.record import study_record
from mobobench.problems.base import ProblemSpec
from mobobench.study import Study

# Long enough that a job's start-up hardly counts, short enough to spread a study over many cores.
_JOB_SECONDS = 120
_MAX_SEEDS_PER_JOB = 50
_PAGE_FILES = ("report.html", "parts.html", "report.css", "explorer.js")


@dataclass(frozen=True)
class Block:
    """The runs of one job."""

    problem: ProblemSpec
    method: MethodSpec
    seeds: list[int]


class Plan:
    """Methods that take `wildcards` are Snakemake's input and params functions."""

    def __init__(self, study: Study, folder: Path, python: str) -> None:
        self.study, self.folder, self._python = study, os.path.relpath(folder), python
        self.results = f"results/{study.name}"
        self.problems = {problem.name: problem for problem in study.problems}

    @cached_property
    def _blocks(self) -> dict[str, dict[tuple[str, str], Block]]:
        """By problem, then by method and block name. The name changes with all that the runs depend on."""
        study = self.study
        blocks: dict[str, dict[tuple[str, str], Block]] = {}
        shared = (study.budget, study.design, code_digest("mobobench.loop", "mobobench.pipeline.runs"))
        methods = {method.name: entry_digest(method) for method in study.methods}
        for problem in study.problems:
            blocks[problem.name] = own = {}
            for method in study.methods_for(problem):
                size = study.seeds_per_job or self._seeds_per_job(problem, method)
                for start in range(0, len(study.seeds), size):
                    seeds = study.seeds[start : start + size]
                    version = digest(shared, self._problem_digests[problem.name], methods[method.name], seeds)
                    own[method.name, f"seed{seeds[0]}-{version[:10]}"] = Block(problem, method, seeds)
        return blocks

    @cached_property
    def _problem_digests(self) -> dict[str, str]:
        return {name: entry_digest(problem) for name, problem in self.problems.items()}

    def _seeds_per_job(self, problem: ProblemSpec, method: MethodSpec) -> int:
        seconds = problem.seconds_per_evaluation * self.study.budget.evaluations + method.seconds(self.study.budget)
        return max(1, min(_MAX_SEEDS_PER_JOB, int(_JOB_SECONDS / seconds)))

    def block(self, wildcards: Any) -> Block:
        return self._blocks[wildcards.problem][wildcards.method, wildcards.block]

    def block_files(self, wildcards: Any) -> list[str]:
        folder = f"{self.results}/work/blocks/{wildcards.problem}"
        return [f"{folder}/{method}/{block}.json.gz" for method, block in self._blocks[wildcards.problem]]

    def block_settings(self, wildcards: Any) -> str:
        block = self.block(wildcards)
        return self.study.part(block.problem, [block.method], block.seeds).model_dump_json(exclude_unset=True)

    def problem_settings(self, wildcards: Any) -> str:
        return self.problems[wildcards.problem].model_dump_json(exclude_unset=True)

    def problem_version(self, wildcards: Any) -> str:
        return self._problem_digests[wildcards.problem]

    def settings(self, wildcards: Any) -> str:
        return self.study.model_dump_json(exclude_unset=True)

    def record(self, wildcards: Any) -> str:
        return study_record(self.study).model_dump_json()

    def command(self, job: str) -> list[str]:
        """How a job's command line starts. `-P` keeps the user's files from shadowing a library."""
        return [self._python, "-P", "-m", "mobobench.jobs", job, self.results]

    @staticmethod
    def code(job: str) -> str:
        """The digest of a job's code."""
        templates = [PACKAGE / "report" / "page" / name for name in _PAGE_FILES] if job == "page" else []
        return digest(code_digest(f"mobobench.jobs.{job}"), files_digest(templates))
