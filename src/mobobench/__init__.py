"""Reproducible comparisons of multi-objective Bayesian optimizers.

`tune`, `OccamSearchCV`, `Optimizer`, `OptunaSampler` and `Brief` are the Python interface. All else may change between
releases.
"""

import importlib
from typing import TYPE_CHECKING, Any

from mobobench.core.version import __version__

if TYPE_CHECKING:
    from mobobench.api.search_cv.estimator import OccamSearchCV
    from mobobench.api.tune import tune
    from mobobench.methods.plug_ins.contract import Brief
    from mobobench.tuner.optimizer import Optimizer
    from mobobench.tuner.sampler.sampler import OptunaSampler as OptunaSampler

# `import *` must work without Optuna, so the sampler is not listed.
__all__ = ["Brief", "OccamSearchCV", "Optimizer", "__version__", "tune"]

_HOMES = {
    "Brief": "mobobench.methods.plug_ins.contract",
    "OccamSearchCV": "mobobench.api.search_cv.estimator",
    "Optimizer": "mobobench.tuner.optimizer",
    "OptunaSampler": "mobobench.tuner.sampler.sampler",
    "tune": "mobobench.api.tune",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, since every job imports this package and few need them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'mobobench' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
