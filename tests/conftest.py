import os

import pytest
from hypothesis import settings

# Test workers run side by side, and each library would otherwise start a thread per core.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    import numpy as np

    return np.random.default_rng(0)
