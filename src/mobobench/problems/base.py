"""What a problem must offer: a spec in the study file, and evaluations in a job."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.objective import Objective
from mobobench.settings import Entry, choose
from mobobench.space import Space

if TYPE_CHECKING:
    from mobobench.problems.table import Table


@dataclass(frozen=True)
class Outcome:
    """The result of one evaluation, in the user's units."""

    values: Sequence[float] | None
    """One per objective, or None if the evaluation failed."""
    cost: float | None = None
    true_values: Sequence[float] | None = None
    """What `values` would be without noise, where the two differ."""
    reason: str | None = None
    """Why it failed."""
    details: dict[str, float] | None = None
    """Further numbers that a live evaluation returned."""


class Problem:
    workers = 1
    """How many evaluations run at once."""

    @property
    def space(self) -> Space:
        raise NotImplementedError

    @property
    def true_values(self) -> Array | None:
        """Objective values that include the true front, if it is known: a table's rows. Only scoring reads them."""
        return None

    def evaluate(self, points: Array, seed: int) -> list[Outcome]:
        raise NotImplementedError

    def running(self, journal: Path) -> AbstractContextManager[None]:
        """Encloses one run."""
        return nullcontext()

    def check_design(self, points: Array, outcomes: list[Outcome]) -> None:
        """Raise `InputError` if the initial design shows that going on is pointless."""


class ProblemSpec(Entry):
    """A problem as the study file gives it."""

    bounds: dict[str, tuple[float, float]] | None = None
    """For each objective, its best and worst value of interest. Scores then use these, and not the front's ends."""

    @property
    def targets(self) -> tuple[Objective, ...]:
        """The objectives in full."""
        raise NotImplementedError

    @property
    def has_cost(self) -> bool:
        return True

    @property
    def cost_objective(self) -> int | None:
        """The objective, if any, that is also what an evaluation costs."""
        return None

    @property
    def measured(self) -> list[str]:
        """The objectives that are the wall time of an evaluation."""
        return []

    @property
    def runs_alone(self) -> bool:
        return False

    @property
    def cores(self) -> int:
        return 1

    @property
    def megabytes(self) -> int:
        """A rough figure that sizes jobs."""
        return 500 + sum(path.stat().st_size for path in self.user_files()) // 200_000

    @property
    def seconds_per_evaluation(self) -> float:
        """A rough figure that sizes jobs."""
        return 0.0

    def objective_index(self, name: str | None) -> int | None:
        return next((j for j, target in enumerate(self.targets) if target.name.lower() == (name or "").lower()), None)

    def fixed_bounds(self) -> Array | None:
        """The ideal and the nadir, shape (2, m)."""
        if self.bounds is None:
            return None
        names = [objective.name for objective in self.targets]
        given = {choose("objective", name, names): sorted(pair) for name, pair in self.bounds.items()}
        for objective in self.targets:
            low, high = given.get(objective.name, (0, 0))
            if low == high or (objective.scale == "log" and low <= 0):
                raise InputError(f"give two different values for {objective.name!r}, above zero on a log scale.")
        return np.array([given[objective.name][:: int(objective.sign)] for objective in self.targets]).T

    def start_points(self, space: Space) -> Array:
        """What to evaluate before the initial design."""
        return np.empty((0, len(space.parameters)))

    def evaluation_settings(self) -> str:
        """All that an evaluation depends on, beside the configuration, the seed and `user_files`."""
        return self.use

    def prepare(self, folder: Path) -> None:
        """Check the problem's data, and put what `load` needs in `folder`. Runs once per study."""

    def load(self, folder: Path) -> Problem:
        raise NotImplementedError


class TableSpec(ProblemSpec):
    noise: bool = False
    """Return one replicate, chosen by seed and row, in place of the mean. Scores still use the mean."""

    def read(self) -> "Table":
        raise NotImplementedError

    def prepare(self, folder: Path) -> None:
        self.read().save(folder)

    def load(self, folder: Path) -> "Table":
        from mobobench.problems.table import Table

        return Table.load(folder, self.noise)
