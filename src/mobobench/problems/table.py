"""A problem whose every configuration was evaluated beforehand."""

import json
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mobobench.arrays import Array
from mobobench.problems.base import Outcome, Problem
from mobobench.space import Levels, Parameter, Range, Space

# Float noise in a mean would otherwise split ties, and add points to the true front.
DECIMALS = 12


@dataclass(frozen=True, eq=False)
class Table(Problem):
    """Measurements of a finite set of configurations, each with one or more replicates."""

    parameters: tuple[Parameter, ...]
    rows: Array
    """The distinct points, shape (N, d)."""
    replicates: Array
    """How many measurements each row has, shape (N,)."""
    measurements: Array
    """Row after row, each replicate's objectives and then its cost, shape (Σ replicates, m + 1)."""
    noise: bool = False

    @cached_property
    def space(self) -> Space:
        return Space(self.parameters, self.rows)

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.replicates) - self.replicates

    @cached_property
    def _means(self) -> Array:
        sums = np.add.reduceat(self.measurements, self._starts)
        means = sums / self.replicates[:, None]
        # Rounding would wipe out a user's tiny values, and overflow on a diverged run's huge ones.
        roundable = (np.abs(means) > 1e-6) & (np.abs(means) < 1e15)
        means[roundable] = means[roundable].round(DECIMALS)
        return means

    @property
    def true_values(self) -> Array:
        """Each row's mean objectives, in the user's units."""
        return self._means[:, :-1]

    def evaluate(self, points: Array, seed: int) -> list[Outcome]:
        return [self._look_up(row, seed) for row in self.space.locate(points)]

    def _look_up(self, row: int, seed: int) -> Outcome:
        if row < 0:
            return Outcome(None, reason="the table has no such configuration")
        *means, cost = self._means[row].tolist()
        cost = None if math.isnan(cost) else cost
        if math.isnan(means[0]):
            return Outcome(None, cost, reason="an objective is empty in the table")
        if not self.noise:
            return Outcome(means, cost)
        replicate = np.random.default_rng([seed, row]).integers(self.replicates[row])
        return Outcome(self.measurements[self._starts[row] + replicate, :-1].tolist(), cost, true_values=means)

    def save(self, folder: Path) -> None:
        codes = {f"code_{i}": column for i, column in enumerate(self.rows.T)}
        (folder / "parameters.json").write_text(json.dumps([asdict(parameter) for parameter in self.parameters]))
        pq.write_table(pa.table({**codes, "replicates": self.replicates}), folder / "rows.parquet")
        columns = {f"value_{j}": column for j, column in enumerate(self.measurements.T)}
        pq.write_table(pa.table(columns), folder / "measurements.parquet")

    @classmethod
    def load(cls, folder: Path, noise: bool = False) -> Self:
        about = json.loads((folder / "parameters.json").read_bytes())
        parameters = tuple(
            Levels(p["name"], tuple(p["values"]), tuple(p["positions"])) if "values" in p else Range(**p) for p in about
        )
        rows = _read_matrix(folder / "rows.parquet")
        measurements = _read_matrix(folder / "measurements.parquet")
        return cls(parameters, rows[:, :-1].copy(), rows[:, -1].astype(int), measurements, noise)


def _read_matrix(path: Path) -> Array:
    # Going through a tensor spares every job the import of pandas, which `to_numpy` would bring.
    batch = pq.ParquetFile(path).read(use_threads=False).combine_chunks().to_batches()[0]
    return np.array(batch.to_tensor(null_to_nan=True), dtype=float)
