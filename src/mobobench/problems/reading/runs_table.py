"""Whole runs made elsewhere: a row per evaluation, with its problem, seed and parameters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from mobobench.core.budget import Budget
from mobobench.core.errors import InputError, naming, nearest_name
from mobobench.core.spaces.space import Space
from mobobench.core.values import Configuration
from mobobench.problems.base import ProblemSpec
from mobobench.system.sheets.cells import Decimal, as_measurements, as_numbers, comparable, decimal_mark
from mobobench.system.sheets.configurations import as_values
from mobobench.system.sheets.sheet import read_sheet
from mobobench.system.text import TEXT


@dataclass(frozen=True)
class Row:
    number: int
    """In the file."""
    configuration: Configuration
    outputs: dict[str, float]
    """Those that the file has a column for. NaN where a cell is empty."""
    cost: float | None
    step: float | None
    """Where its training was stopped."""


@dataclass(frozen=True)
class ImportedTable:
    frame: pd.DataFrame
    decimal: Decimal

    @classmethod
    def read(cls, path: Path, decimal: Decimal | None) -> Self:
        frame = read_sheet(path, ["seed"], decimal or ".", also=lambda title: True)
        return cls(frame, decimal or decimal_mark(frame))

    def _column(self, *titles: str) -> str | None:
        known = {comparable(title): title for title in self.frame}
        return next((known[title] for title in map(comparable, titles) if title in known), None)

    def runs(
        self, spec: ProblemSpec, space: Space, seeds: Sequence[int], budget: Budget, is_alone: bool
    ) -> dict[int, list[Row]]:
        """By seed. Where the problem `is_alone` in its study, the file need not name it."""
        frame = self._rows_of(spec, is_alone)
        by_seed = frame.groupby(as_numbers(frame["seed"], self.decimal)).groups
        places = {}
        for seed in seeds:
            with naming(f"{spec.name}, seed {seed}"):
                places[seed] = self._in_order(frame.loc[by_seed.get(seed, [])], space, budget)
        rows = self._rows(frame.loc[[place for own in places.values() for place in own]], spec, space)
        return {seed: [rows[place] for place in own] for seed, own in places.items()}

    def _rows_of(self, spec: ProblemSpec, is_alone: bool) -> pd.DataFrame:
        column = self._column("problem")
        if not column:
            if not is_alone:
                raise InputError("it has no column 'problem', which a study of several problems needs.")
            return self.frame
        names = self.frame[column].astype(TEXT)
        meant = [name for name in names.unique() if comparable(name) == comparable(spec.name)]
        meant = meant or [name for name in names.unique() if comparable(name) == comparable(spec.use)]
        if not meant:
            raise InputError(f"it has no rows for the problem {spec.name!r}.{nearest_name(spec.name, names.unique())}")
        return self.frame[names.isin(meant)]

    def _in_order(self, rows: pd.DataFrame, space: Space, budget: Budget) -> list[int]:
        """Numbered rows may come in any order, and go on past the budget."""
        if column := self._column("evaluation"):
            numbers = as_numbers(rows[column], self.decimal).sort_values(kind="stable")
            if numbers.isna().any():
                raise InputError(f"row {numbers.index[-1]} has no number in {column!r}.")
            numbers = numbers[numbers >= 0]  # Those of a history are no part of the run.
            doubled = numbers[numbers.duplicated()]
            if len(doubled):
                raise InputError(f"evaluation {doubled.iloc[0]:g} comes twice, again in row {doubled.index[0]}.")
            gaps = numbers[numbers.diff().fillna(numbers) > 1]
            if len(gaps):
                raise InputError(f"evaluation {gaps.iloc[0] - 1:g} is missing.")
            rows = rows.loc[numbers.index[: budget.evaluations]]
        if len(rows) > budget.evaluations:
            raise InputError(
                f"it has {len(rows):,} rows, but the budget is {budget.evaluations:,}. Are some doubled? "
                "To have a longer run cut short, number its rows in a column 'evaluation'."
            )
        if len(rows) < (1 if budget.cost or budget.hours else min(budget.evaluations, space.size)):
            raise InputError(f"rows are missing: it has {len(rows):,}, but the budget is {budget.evaluations:,}.")
        return list(rows.index)

    def _rows(self, frame: pd.DataFrame, spec: ProblemSpec, space: Space) -> dict[int, Row]:
        settings, outputs = {}, {}
        for parameter in space.parameters:
            column = self._column(f"param_{parameter.name}", f"params_{parameter.name}", parameter.name)
            if not column:
                raise InputError(f"it has no column 'param_{parameter.name}', which {spec.name} needs.")
            settings[parameter.name] = as_values(frame[column], parameter, self.decimal)
        for name in (output.name for output in spec.outputs):
            if column := self._column(f"objective_{name}", f"constraint_{name}", name):
                outputs[name] = as_measurements(frame[column], self.decimal).tolist()
        costs = self._numbers(frame, "cost")
        steps = self._numbers(frame, *(["curve_step", spec.full_curve.name] if spec.full_curve else []))
        rows = {}
        for place, number in enumerate(frame.index):
            try:
                point = space.encode({name: values[place] for name, values in settings.items()})
            except ValueError as error:
                raise InputError(f"row {number} is off the grid of {spec.name}: {error}.") from None
            found = {name: values[place] for name, values in outputs.items()}
            rows[number] = Row(number, space.decode(point), found, costs[place], steps[place])
        return rows

    def _numbers(self, frame: pd.DataFrame, *titles: str) -> list[float | None]:
        column = self._column(*titles)
        if not column:
            return [None] * len(frame)
        return [None if math.isnan(value) else value for value in as_measurements(frame[column], self.decimal).tolist()]
