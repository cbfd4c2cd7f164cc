"""The two baselines that learn nothing from their evaluations."""

from mobobench.arrays import Array
from mobobench.methods.base import MethodSpec, Searcher
from mobobench.search.history import Visited
from mobobench.search.sampling import sampler
from mobobench.task import Design, Task


class _Sequence:
    fallbacks = 0

    def __init__(self, kind: Design, task: Task) -> None:
        self._visited = Visited(task.space)
        self._sampler = sampler(kind, task, self._visited)

    def ask(self, count: int) -> Array:
        return self._sampler.draw(count)

    def tell(self, points: Array, values: Array) -> None:
        self._visited.add(points)


class Random(MethodSpec):
    """Uniform random search, without repeats."""

    def start(self, task: Task) -> Searcher:
        return _Sequence("random", task)


class Sobol(MethodSpec):
    """A scrambled Sobol sequence: the dissertation's random search."""

    def start(self, task: Task) -> Searcher:
        return _Sequence("sobol", task)
