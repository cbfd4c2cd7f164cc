"""The file that describes a job: `work/jobs/<problem>.jsonl` for a problem's jobs, and `all.jsonl` for the study's.

It is the job's input, and is written only when it changes. So Snakemake repeats a job exactly when its description
is new, also in a copy of the results that lacks `.snakemake/`.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import AliasChoices, BaseModel, Field

from mobobench.core.aim import Aim
from mobobench.core.errors import InputError
from mobobench.core.settings import ACROSS
from mobobench.core.task import Task
from mobobench.core.values import KEEPS_INFINITY
from mobobench.problems.base import ProblemSpec
from mobobench.problems.live import LiveProblem
from mobobench.problems.registry import PROBLEMS
from mobobench.store.records import StudyRecord
from mobobench.store.runs import IncludedRuns
from mobobench.store.sources.hints import hint_file
from mobobench.study.study import Study, parse_study
from mobobench.tuner.earlier.search import hints_of, kept_searches


class Block(BaseModel):
    """The seeds that one job runs. Paths start at the results."""

    problem: str
    method: str
    name: str
    """It changes with all that the runs depend on."""
    seeds: list[int]
    store: str
    """Where the runs are kept."""
    method_key: str
    problem_source: str | None = None
    method_source: str | None = None
    """Where the state of the user's code is recorded, for a live problem and for a plug-in."""
    learns_from: list[str] = []
    """The names of the earlier searches that are kept there."""

    @property
    def output(self) -> str:
        """It says when they were done. The runs lie elsewhere, since Snakemake deletes a failed job's outputs."""
        return f"work/blocks/{self.problem}/{self.method}/{self.name}"

    def with_hints(self, task: Task, problem: LiveProblem, results: Path) -> Task:
        if not (self.learns_from and self.problem_source):
            return task
        kept = kept_searches(hint_file(results / self.problem_source))
        return replace(task, hints=hints_of([kept[name] for name in self.learns_from], problem.today))

    def is_done(self, results: Path) -> bool:
        return any((results / f"{self.output}{suffix}").exists() for suffix in ("", ".json.gz"))  # As format 2 began.


class Job(BaseModel):
    model_config = KEEPS_INFINITY

    settings: dict[str, Any]
    folder: str
    """The study file's, from the working directory."""
    record: StudyRecord
    blocks: list[Block]
    included: list[IncludedRuns] = Field([], validation_alias=AliasChoices("included", "loans"))
    data_keys: dict[str, str] = {}
    """For each problem, the name of the folder that `prepare` fills."""
    code: str = ""
    """The digest of ours."""

    @staticmethod
    def path(results: Path, name: str = ACROSS) -> Path:
        return results / "work" / "jobs" / f"{name}.jsonl"

    @classmethod
    def read(cls, results: Path, name: str = ACROSS) -> Self:
        for path in (cls.path(results, name), results / "work" / "plan.json"):  # Format 2 began with that one file.
            with suppress(FileNotFoundError, ValueError):
                return cls.model_validate_json(path.read_bytes().partition(b"\n")[0])
        raise InputError(f"{results} holds no study that has started. Name a study file, or run it first.")

    def of(self, problem: str) -> Self:
        """The part on which one problem's jobs depend."""
        record = {"problems": [], "budget": self.record.budget_of(problem), "budgets": {}, "families": {}}
        return self.model_copy(
            update={
                "settings": self._part(self._named("problems", problem), self.settings["methods"]),
                "record": self.record.model_copy(update=record | {"declined": []}),
                "blocks": [block for block in self.blocks if block.problem == problem],
                "included": [runs for runs in self.included if runs.problem == problem],
                "data_keys": {problem: self.data_keys[problem]},
            }
        )

    def aim_of(self, spec: ProblemSpec) -> Aim | None:
        return spec.resolved_aim(is_tuned=len(self.record.methods) == 1)

    def data(self, results: Path, problem: str) -> Path:
        return results / "work" / "data" / problem / self.data_keys.get(problem, "")

    def study_folder(self, results: Path) -> Path:
        return (results.absolute().parents[1] / self.folder).resolve()

    def study(self, results: Path) -> Study:
        return parse_study(self.settings, self.study_folder(results))

    def problem(self, results: Path, name: str) -> ProblemSpec:
        return PROBLEMS.parse(self._named("problems", name)[0], self.study_folder(results))

    def pair(self, results: Path, problem: str, method: str) -> Study:
        """With one problem and one method, so that a job imports no other."""
        settings = self._part(self._named("problems", problem), self._named("methods", method))
        return parse_study(settings, self.study_folder(results))

    def _part(self, problems: list[Any], methods: list[Any]) -> dict[str, Any]:
        keys = ("name", "seeds", "budget", "design", "ask_again")
        shared = {key: value for key, value in self.settings.items() if key in keys}
        return shared | {"problems": problems, "methods": methods}

    def _named(self, key: str, name: str) -> list[dict[str, Any]]:
        return [entry for entry in self.settings[key] if entry["name"] == name]
