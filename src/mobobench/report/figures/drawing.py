"""Draw the figures of one problem, or those across problems."""

import json
from pathlib import Path

import matplotlib

from mobobench.core import files
from mobobench.core.settings import ACROSS
from mobobench.report.figures.parts.style import SETTINGS
from mobobench.report.figures.registry import IN_TUNING, OVERALL, OVERALL_IF_AIMED, PER_PROBLEM, PER_PROBLEM_IF_AIMED
from mobobench.store.folder import ProblemResults, Results


def write_figures(folder: Path, name: str, for_print: bool = True) -> None:
    """Only those for print get a PDF."""
    results, target = Results(folder), folder / "figures" / name
    problem = ProblemResults(results, name)
    overall, per_problem = (
        (OVERALL_IF_AIMED, PER_PROBLEM_IF_AIMED) if results.study.is_aimed else (OVERALL, PER_PROBLEM)
    )
    if name == ACROSS:
        groups = [draw(results) for draw in overall] if results.study.compares else []
    else:
        groups = [draw(problem) for draw in (per_problem if results.study.compares else IN_TUNING)]
    names = []
    with matplotlib.rc_context(SETTINGS):
        for drawing in (drawing for group in groups for drawing in group):
            drawing.save(target, for_print)
            names.append(drawing.name)
    files.write(target / "order.json", json.dumps(names))
