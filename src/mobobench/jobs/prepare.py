"""Read and check a problem's data once, and keep it in the form that runs load quickly."""

import json
from pathlib import Path

from mobobench.registry import PROBLEMS


def main(folder: Path, settings: str, study_folder: str, data: str) -> None:
    Path(data).mkdir(parents=True, exist_ok=True)
    PROBLEMS.parse(json.loads(settings), Path(study_folder)).prepare(Path(data))
