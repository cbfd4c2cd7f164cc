"""The JSON files among the results."""

from itertools import combinations
from typing import Any, Literal

from pydantic import BaseModel

from mobobench.objective import Objective
from mobobench.settings import Name
from mobobench.space import Value
from mobobench.task import Budget, Design

ACROSS = "all"
"""Stands in for a problem's name in results across all problems."""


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

    name: str
    seeds: list[int]
    budget: Budget
    design: Design
    problems: list[EntryRecord]
    methods: list[EntryRecord]
    declined: list[Declined]
    level: float
    measures: list[str]
    baseline: str | None
    pairs: list[tuple[str, str]] | None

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


class ProblemRecord(BaseModel):
    """`problems/<name>/problem.json`."""

    objectives: tuple[Objective, ...]
    parameters: list[str]
    mixed_values: dict[str, tuple[Value, ...]]
    """The true values of parameters that mix numbers and words. Their columns hold them as text."""
    size: int | None
    """How many configurations there are, if they can be counted."""
    front: Literal["true", "pooled"]
    """Whether the front is the true one, or the best of all runs together."""
    scale: Scale
    bounds_are_fixed: bool = False
    """Whether the study set the scale, in place of the front."""
