"""Draw one problem's figures."""

from pathlib import Path

import matplotlib

from mobobench.analysis.results import ProblemResults, Results
from mobobench.report.figures.registry import PER_PROBLEM
from mobobench.report.figures.style import SETTINGS


def main(folder: Path, name: str) -> None:
    problem = ProblemResults(Results(folder), name)
    with matplotlib.rc_context(SETTINGS):
        for draw in PER_PROBLEM:
            for drawing in draw(problem):
                drawing.save(folder / "figures" / name)
