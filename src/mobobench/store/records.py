"""The JSON files among the results."""

from itertools import combinations
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, model_validator

from mobobench.core.arrays import Array
from mobobench.core.basis import Basis
from mobobench.core.constraints import Constraint
from mobobench.core.curve import Curve
from mobobench.core.objectives import Objective
from mobobench.core.settings import Name
from mobobench.core.values import KEEPS_INFINITY, Value

RUN = ["method", "seed"]
"""The columns that tell one problem's runs apart."""
TRIAL = [*RUN, "evaluation"]
OPTIMIZER, TUNE = "mobobench.Optimizer", "mobobench.tune"
"""What the problem of a search from Python has as its `use`."""


class BudgetRecord(BaseModel):
    evaluations: int
    initial: int
    steps: int | None = None
    batch: int | None = None
    """None for both if no worker waited for another."""
    cost: float | None = None
    hours: float | None = None
    patience: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, given: Any) -> Any:
        if isinstance(given, dict) and "evaluations" not in given and {"initial", "steps", "batch"} <= set(given):
            return given | {"evaluations": given["initial"] + given["steps"] * given["batch"]}
        return given


class EntryRecord(BaseModel):
    name: Name
    use: str
    summary: str
    options: dict[str, Any]
    checksums: dict[str, str] = {}
    """The SHA-256 of its data, and of the user's code."""


class Declined(BaseModel):
    problem: str
    method: str
    reason: str


class StudyRecord(BaseModel):
    """`study.json`: the study with every default filled in."""

    model_config = KEEPS_INFINITY

    name: str
    seeds: list[int]
    budget: BudgetRecord
    design: str
    problems: list[EntryRecord]
    methods: list[EntryRecord]
    declined: list[Declined]
    level: float
    measures: list[str]
    baseline: str | None
    pairs: list[tuple[str, str]] | None
    unfinished: str | None = None
    """How far the study had come, if these are its results so far."""
    ask_again: bool = False
    budgets: dict[str, BudgetRecord] = {}
    """Of the problems that have their own."""
    families: dict[str, str] | None = None
    """By problem. Format 1 has none, and its tests take all problems as independent."""
    progress_measure: str = "hv_regret"
    """The score that tables and figures follow along the budget: `overpay`, if every problem has an aimed job."""
    basis: Basis = Basis()
    """Of the check."""

    @property
    def compares(self) -> bool:
        """If not, it tunes a model."""
        return len(self.methods) > 1

    @property
    def is_aimed(self) -> bool:
        """Whether its runs are scored by overpay."""
        return self.progress_measure == "overpay"

    def budget_of(self, problem: str) -> BudgetRecord:
        return self.budgets.get(problem, self.budget)

    @property
    def members(self) -> dict[str, list[str]]:
        """Each family's problems, if there are two families or more and so results are given by family."""
        members: dict[str, list[str]] = {}
        for problem in self.problems if self.families else ():
            members.setdefault((self.families or {})[problem.name], []).append(problem.name)
        return members if len(members) > 1 else {}

    @property
    def tested_pairs(self) -> list[tuple[str, str]]:
        names = [method.name for method in self.methods]
        if self.baseline:
            return [(name, self.baseline) for name in names if name != self.baseline]
        return self.pairs or list(combinations(names, 2))


class Scale(BaseModel):
    """What scoring maps to 0 and to 1 in each objective, in the user's units."""

    ideal: list[float]
    nadir: list[float]


class RangeRecord(BaseModel):
    low: float
    high: float
    log: bool
    integer: bool

    def places(self, values: list[float]) -> Array:
        """From 0 to 1, on its scale."""
        low, high, *rest = np.log([self.low, self.high, *values]) if self.log else [self.low, self.high, *values]
        return (np.array(rest) - low) / (high - low)


class AimedJobRecord(BaseModel):
    """What overpay counts from. Values are those of the objectives, without noise."""

    model_config = KEEPS_INFINITY

    start: dict[str, Value]
    start_values: list[float]
    best_values: list[float]
    """Of the cheapest acceptable model that is known."""


class ProblemRecord(BaseModel):
    """`problems/<name>/problem.json`."""

    model_config = KEEPS_INFINITY

    objectives: tuple[Objective, ...]
    constraints: tuple[Constraint, ...] = ()
    curve: Curve | None = None
    parameters: list[str]
    mixed_values: dict[str, tuple[Value, ...]]
    """The true values of parameters that mix types, or are lists or mappings. Their columns hold them as text."""
    ranges: dict[str, RangeRecord] = {}
    """Of a live problem's parameters that have one."""
    size: int | None
    """How many configurations there are, if they can be counted."""
    front: Literal["true", "best known", "pooled"]
    """Whether the front is the true one, that of a long search, or the best of all runs together."""
    scale: Scale
    bounds_are_fixed: bool = False
    """Whether the study set the scale, in place of the front."""
    medians: list[float] | None = None
    """Of a uniform sample, if the scale is the wide one."""
    is_aimed: bool = False
    """Whether the search sought the cheapest model within the tolerance, and not the whole front."""
    aimed_job: AimedJobRecord | None = None
    """Of a benchmark with `aim: cheapest`."""
    workers: int = 1
    test_detail: str | None = None
    """The further number that is a score on test data, and is kept for picked models alone."""
    views: list[str] = []
    """The special tables and figures that suit the problem."""
    notes: list[str] = []

    @property
    def test_column(self) -> str | None:
        return self.test_detail and f"detail_{self.test_detail}"
