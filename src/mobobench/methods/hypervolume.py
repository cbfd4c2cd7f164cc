"""Methods that score a point by the hypervolume that it may add."""

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.improvement import ExpectedImprovement
from mobobench.arrays import Array
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod
from mobobench.surrogate.model import Model


class Ehvi(MultiObjectiveMethod):
    """Exact expected hypervolume improvement, with believer batches."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ExpectedImprovement(targets)
