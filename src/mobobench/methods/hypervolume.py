"""Methods that score a point by the hypervolume that it may add."""

from typing import Annotated

from pydantic import Field

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.improvement import ExpectedImprovement
from mobobench.acquisition.sms import SMetricSelection
from mobobench.arrays import Array
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod
from mobobench.surrogate.model import Model


class Ehvi(MultiObjectiveMethod):
    """Exact expected hypervolume improvement, with believer batches."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ExpectedImprovement(targets)


class SmsEgo(MultiObjectiveMethod):
    """SMS-EGO: the hypervolume that a point's optimistic prediction would add."""

    optimism: Annotated[float, Field(ge=0)] = 1.0
    """The paper's λ: how many standard deviations the prediction is moved."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        left = max(0, run.task.budget.evaluations - len(run.history.all_points))
        return SMetricSelection(targets, self.optimism, left)
