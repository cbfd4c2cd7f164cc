"""Methods that choose the points that tell most about the front."""

import importlib
from typing import Annotated

from pydantic import Field

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.max_value import MaxValueEntropy, draw_least_values
from mobobench.arrays import Array
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod
from mobobench.surrogate.model import Model


class Mesmo(MultiObjectiveMethod):
    """MESMO: information about each objective's best value."""

    samples: Annotated[int, Field(gt=0, le=1000)] = 10
    """How many best values to draw."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return MaxValueEntropy(draw_least_values(model, run.batch.pool.points, self.samples, run.rng))


class Pesmo(MultiObjectiveMethod):
    """PESMO: information about which configurations are Pareto-optimal."""

    samples: Annotated[int, Field(gt=0, le=50)] = 5
    """How many Pareto sets to draw."""
    set_size: Annotated[int, Field(gt=0, le=50)] = 5
    """The most points kept of each."""

    @property
    def seconds_per_evaluation(self) -> float:
        return 0.3

    def import_libraries(self) -> None:
        importlib.import_module("mobobench.acquisition.pareto_entropy")

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        from mobobench.acquisition.pareto_entropy import ParetoSetEntropy

        return ParetoSetEntropy(model, targets, run.batch.pool.points, self.samples, self.set_size, run.rng)
