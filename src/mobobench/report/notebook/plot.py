"""The trade-offs around the pick, in colors that show on a light page and on a dark one."""

import io
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mobobench.core.arrays import Array
from mobobench.core.objectives import PENALTY, Objective
from mobobench.report.figures.parts.layout import Axis, set_ticks
from mobobench.report.figures.parts.style import SETTINGS
from mobobench.report.page.answer import bars_of
from mobobench.report.page.marks import Mark, cloud_of
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults

SIZE = (640, 290)
"""In the page's pixels. The image has twice as many."""
_INK, _PICK, _OFFERED, _BAR = "#808080", "#D55E00", "#2E8BC8", "#009E73"
_INKED = ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color")
_SIZES = ("font.size", "xtick.labelsize", "ytick.labelsize")


def plot(problem: ProblemResults, found: TradeOffs, marks: list[Mark]) -> bytes:
    """A PNG of the first objective against the second, or against the trial's number."""
    with matplotlib.style.context(["default", SETTINGS, dict.fromkeys(_INKED, _INK), dict.fromkeys(_SIZES, 9)]):
        figure = Figure(figsize=(SIZE[0] / 100, SIZE[1] / 100), layout="constrained")
        _draw(figure.add_subplot(), problem, found, marks)
        content = io.BytesIO()
        figure.savefig(content, format="png", transparent=True)
    return content.getvalue()


def _draw(panel: Axes, problem: ProblemResults, found: TradeOffs, marks: list[Mark]) -> None:
    first, *others = found.objectives
    points = np.array([[*mark.model.values, mark.model.trial] for mark in marks])[:, :2]
    cloud = np.array(cloud_of(problem, found)).reshape(-1, len(others) + 2)[:, :2]
    margins = np.array([mark.margin(first.name, problem.results.study.level) for mark in marks])
    margins[~np.isfinite(margins)] = 0
    bar, places = bars_of(found).get(0), np.arange(len(marks))
    is_pick, is_offered = places == found.default, places < len(found.answers)
    is_repeated, is_start = np.array([[mark.model.seeds > 0, mark.is_start] for mark in marks]).T

    def dots(label: str, shown: Array, color: str, marker: str, size: float, **style: Any) -> None:
        if len(shown):
            panel.plot(*shown.T[::-1], marker, label=label, color=color, markersize=size, **style)

    kinds = [
        ("the pick", is_pick, _PICK, "D", 7),
        ("trade-off", is_offered & ~is_pick, _OFFERED, "o", 5.5),
        ("ruled out", ~is_offered & ~is_start, _INK, "o", 5.5),
        ("_the start", ~is_offered & is_start, _INK, "o", 5.5),
    ]
    for label, own, color, marker, size in kinds:
        dots(
            f"{label}, on {problem.results.study.basis.unit}s", points[own & is_repeated], color, marker, size, zorder=3
        )
        dots(f"{label}, measured once", points[own & ~is_repeated], color, marker, size, fillstyle="none")
        panel.vlines(points[own, 1], (points[:, 0] - margins)[own], (points[:, 0] + margins)[own], color)
    dots("the start", points[is_start], _INK, "s", 11, fillstyle="none")
    dots("other trials", cloud, _INK, ".", 4, alpha=0.5, zorder=1)
    if bar is not None:
        panel.axhline(bar, color=_BAR, linestyle="--", label="the bar: worst accepted", zorder=1)

    everything = np.vstack([points, cloud])
    usable = everything[(np.abs(everything) < PENALTY).all(axis=1)]
    up = Axis.of(first, usable[:, 0])
    if others and bar is not None:
        ends = np.add(points[:, 0], [-margins, margins])[:, is_pick | is_start | is_repeated]
        up = _axis_near(first, [*ends.ravel(), bar], everything[:, 0])
    visible = usable[(up.limits[0] <= usable[:, 0]) & (usable[:, 0] <= up.limits[1])]
    across = Axis.of(others[0], visible[:, 1]) if others else Axis.around("trial", visible[:, 1])
    panel.set(xscale="log" if across.log else "linear", xlim=across.limits, xlabel=across.label)
    panel.set(yscale="log" if up.log else "linear", ylim=up.limits, ylabel=up.label)
    set_ticks(panel.xaxis, across, 5)
    set_ticks(panel.yaxis, up, 5)
    if hidden := len(everything) - len(visible):
        panel.plot([], [], " ", label=f"not shown: {hidden:,} that scored worse")
    panel.legend(loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)


def _axis_near(objective: Objective, ends: list[float], scores: Array) -> Axis:
    """Far worse scores would squeeze the pick, the start and the bar into a line. No better one is hidden."""
    badness, sure = objective.sign * scores, objective.sign * np.array(ends)
    best, worst = min(badness.min(), sure.min()), sure.max()
    shown = objective.sign * np.array([*sure, *badness[badness <= worst + 2 * (worst - best)]])
    return Axis.around(objective.label, shown, objective.scale == "log", margin=0.08)
