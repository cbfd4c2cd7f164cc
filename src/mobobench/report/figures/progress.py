"""How runs improve along their budget."""

from collections.abc import Iterator

import numpy as np

from mobobench.analysis.progress import along, checkpoints, quartiles
from mobobench.analysis.results import ProblemResults
from mobobench.arrays import Array
from mobobench.report.figures.layout import Axis
from mobobench.report.figures.lines import Line, heights, line_figure
from mobobench.report.figures.style import Drawing
from mobobench.report.numbers import counted


def evaluations_axis(positions: Array) -> Axis:
    return Axis.around("evaluations", positions, margin=0.02)


def regret_axis(lines: list[Line]) -> Axis:
    return Axis.around("hypervolume regret", heights(lines), log=True)


def _lines(problem: ProblemResults, column: str, axis: str, positions: Array, worst: float) -> list[Line]:
    """Medians and quartiles, with the line that ends highest first."""
    lines = []
    for method, values in along(problem.curves.fillna({column: worst}), column, axis, positions, worst).items():
        low, median, high = quartiles(values)
        lines.append(Line(method, positions, median, np.array([low, high])))
    return sorted(lines, key=lambda line: -np.nan_to_num(line.y[-1], nan=worst))


def _bands(problem: ProblemResults) -> str:
    return f"Lines are medians over {counted(len(problem.results.study.seeds), 'seed')}; bands span the middle half."


def _after_design(problem: ProblemResults) -> Array:
    """Before the initial design ends, all methods are the same."""
    positions = checkpoints(problem.curves["evaluation"].max())
    return positions[positions >= min(problem.results.study.budget.initial, positions[-1])]


def regret(problem: ProblemResults) -> Iterator[Drawing]:
    lines = _lines(problem, "hv_regret", "evaluation", _after_design(problem), 1.0)
    caption = (
        f"The share of the {problem.record.front} front's hypervolume that a run has yet to find. {_bands(problem)}"
    )
    figure = line_figure(lines, problem.results.methods, evaluations_axis(lines[0].x), regret_axis(lines))
    yield Drawing("regret", "Regret against evaluations", caption, figure)
