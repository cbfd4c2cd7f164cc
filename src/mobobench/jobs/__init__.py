"""What each Snakemake rule runs: `python -m mobobench.jobs JOB RESULTS ARGUMENTS` calls that module's `main`."""

FINISHED = "Finished."
"""The last line in the log of a job that succeeded."""
