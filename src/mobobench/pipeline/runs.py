"""Finished runs on disk. They lie outside Snakemake's outputs, so no failed job can take one with it."""

import gzip
import zlib
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from mobobench import files
from mobobench.loop import Step
from mobobench.problems.base import Outcome
from mobobench.provenance import Environment


class StoredStep(BaseModel):
    points: list[list[float]]
    outcomes: list[Outcome]
    optimizer_seconds: float
    fallbacks: int


class Snapshot(BaseModel):
    """After `step` was told. Values are in the user's units."""

    step: int
    objective: int
    codes: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]
    """Two standard deviations from the mean."""
    acquisition: list[float]


class Run(BaseModel):
    seed: int
    steps: list[StoredStep]
    environment: Environment
    snapshots: list[Snapshot] = []

    @classmethod
    def of(cls, seed: int, steps: list[Step], environment: Environment, snapshots: list[Snapshot]) -> "Run":
        stored = [
            StoredStep(
                points=step.points.tolist(),
                outcomes=step.outcomes,
                optimizer_seconds=step.optimizer_seconds,
                fallbacks=step.fallbacks,
            )
            for step in steps
        ]
        return cls(seed=seed, steps=stored, environment=environment, snapshots=snapshots)


_RUNS = TypeAdapter(list[Run])


def write_runs(path: Path, runs: list[Run]) -> None:
    files.write(path, gzip.compress(_RUNS.dump_json(runs, exclude_defaults=True), compresslevel=3))


def read_runs(path: Path) -> list[Run] | None:
    """None if the file is missing or damaged, which gzip's checksum shows."""
    try:
        return _RUNS.validate_json(gzip.decompress(path.read_bytes()))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        return None
