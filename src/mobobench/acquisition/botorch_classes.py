"""BoTorch's own Monte Carlo acquisitions, for a model of ours."""

from collections.abc import Sequence
from typing import Any

import torch
from botorch.acquisition.logei import qLogExpectedImprovement
from botorch.acquisition.multi_objective import logei
from botorch.sampling import SobolQMCNormalSampler
from botorch.utils.multi_objective.box_decompositions.non_dominated import FastNondominatedPartitioning

from mobobench.acquisition.boxes import reference_point
from mobobench.arrays import Array
from mobobench.surrogate.gp import GaussianProcess
from mobobench.surrogate.to_botorch import to_botorch, to_model_list


def monte_carlo_class(gps: Sequence[GaussianProcess], targets: Array, noisy: bool, samples: int = 128) -> Any:
    """qLogEI for one column of targets. For more, qLogEHVI, or qLogNEHVI if `noisy`."""
    sampler = SobolQMCNormalSampler(torch.Size([samples]))
    if len(gps) == 1:
        return qLogExpectedImprovement(to_botorch(gps[0]), best_f=torch.tensor(-targets.min()), sampler=sampler)
    model, reference = to_model_list(gps), torch.tensor(-reference_point(targets))
    if noisy:
        baseline = torch.tensor(gps[0].inputs)
        return logei.qLogNoisyExpectedHypervolumeImprovement(model, reference, baseline, sampler, prune_baseline=True)
    partitioning = FastNondominatedPartitioning(reference, torch.tensor(-targets))
    return logei.qLogExpectedHypervolumeImprovement(model, reference, partitioning, sampler)
