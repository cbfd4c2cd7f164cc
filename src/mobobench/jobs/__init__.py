"""What each Snakemake rule runs: `python -m mobobench.jobs JOB RESULTS ARGUMENTS` calls that module's `main`."""

import os

FINISHED = "Finished."
"""The last line in the log of a job that succeeded."""


def use_one_thread() -> None:
    """For numerical libraries that load after this. One thread also fixes the order of sums, and so the results."""
    for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
