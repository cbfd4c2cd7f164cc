"""`occam`: which recipe serves which kind of problem."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from mobobench.core.budget import INITIAL, Budget
from mobobench.core.task import Task
from mobobench.methods.base import Method
from mobobench.methods.composition import Composition
from mobobench.methods.curves.freeze_thaw import FreezeThaw
from mobobench.methods.curves.search import CurveSearch
from mobobench.methods.gp import GpSpec
from mobobench.methods.occam_aimed import compose_aimed
from mobobench.methods.occam_recipe import Recipe, compose

_DESIGN_WITH_START, _DESIGN_WITHOUT = 2, 5
_SECONDS_AT_MOST = 0.5
"""For one proposal, however many trials there are."""

ON_TABLES = Recipe(
    trend_in_qualities=False,
    mutants=0,
    foresees_ends=False,
    resource_margin=6.0,
    knows_perfect=False,
    front_costs_alike=False,
)
"""None of the ingredients that it leaves out lowered the regret on tables."""
ON_CURVES = replace(ON_TABLES, resource_margin=1.0, rows=None)
"""Trainings span all costs anyway, and a wider margin would overvalue the longest."""
ON_RESUMED_CURVES = replace(ON_CURVES, mutants=512)


class Occam(GpSpec):
    """The recommended method: good trade-offs from few evaluations, with no settings to choose."""

    version: ClassVar[int] = 4
    max_evaluations: ClassVar[int] = 20_000
    recipe: ClassVar[Recipe] = Recipe()
    table_recipe: ClassVar[Recipe] = ON_TABLES

    def seconds(self, budget: Budget, objectives: int) -> float:
        return min(super().seconds(budget, objectives), _SECONDS_AT_MOST * budget.evaluations)

    def design_size(self, task: Task) -> int:
        """A random point is hardly ever both good and cheap. A size that the user has changed stays."""
        if task.hints and task.budget.initial == INITIAL:
            return _DESIGN_WITH_START
        if not task.aim or task.budget.initial != INITIAL:
            return task.budget.initial
        return _DESIGN_WITH_START if task.aim.start else _DESIGN_WITHOUT

    def start(self, task: Task) -> Method:
        if not task.curve or self.stop != "own":
            return super().start(task)
        search, recipe = (FreezeThaw, ON_RESUMED_CURVES) if task.resumes else (CurveSearch, ON_CURVES)
        return search(task, compose_aimed if task.aim else partial(compose, recipe))

    def compose(self, task: Task) -> Composition:
        if task.aim:
            return compose_aimed(task)
        return compose(self.table_recipe if task.is_table else self.recipe, task)
