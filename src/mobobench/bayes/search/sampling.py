"""Draws of new points with no surrogate: uniform, or along a Sobol sequence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mobobench.core.arrays import Array
from mobobench.core.spaces.points import PointSet
from mobobench.core.spaces.sobol import Sobol
from mobobench.core.spaces.space import Space
from mobobench.core.task import Design, Task


@dataclass(frozen=True)
class Sampler:
    space: Space
    next_point: Callable[[PointSet], Array | None]

    def draw(self, count: int, taken: PointSet) -> Array:
        """Up to `count` distinct points that are not taken."""
        taken = PointSet(taken)
        points: list[Array] = []
        wanted = min(count, self.space.room(taken))
        while len(points) < wanted and (point := self.next_point(taken)) is not None:
            points.append(point)
            taken.add(point)
        return np.array(points).reshape(-1, len(self.space.parameters))


def uniform_sampler(space: Space, rng: np.random.Generator) -> Sampler:
    return Sampler(space, partial(space.uniform, rng))


def design_sampler(kind: Design, task: Task) -> Sampler:
    """The run's one sequence of this kind. It skips what is taken, so a new sampler goes on from the last."""
    if kind == "random":
        return uniform_sampler(task.space, task.rng(kind))
    sequence = Sobol(len(task.space.parameters), task.rng(kind))
    return Sampler(task.space, partial(task.space.along, partial(sequence.draw, 1)))
