"""Speed, measured beside stock BoTorch and Optuna. `make bench` runs it."""

import os

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
