"""One look for all figures, in which a method keeps its color, marker and dashes."""

import textwrap
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from mobobench.core import files

# Okabe and Ito's colors for color-blind readers, with Tol's wine for their yellow, which is faint on white.
_COLORS = ["#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255"]
_MARKERS = "s^DvPX<>hp*"
_DASHES = ["-", "--", "-.", ":"]
_OWN_COLORS = {
    "occam": {"color": "#D55E00", "marker": "o", "linestyle": "-"},
    "random": {"color": "#222222", "marker": "x", "linestyle": ":"},
    "sobol": {"color": "#777777", "marker": "+", "linestyle": ":"},
}
# Those that are most often compared lie within six places of each other, and so differ in color.
_BUILT_IN = [
    *("sms-ego", "ehvi", "qnehvi", "qehvi", "optuna-tpe", "parego"),
    *("optuna-gp", "optuna-nsga2", "smac", "ax", "hebo", "syne-tune"),
    *("sucb", "qnparego", "multi-ego", "mesmo", "pesmo", "qei"),
    *("ei", "pi", "ucb", "pymoo-sms-emoa", "ei-per-second", "syne-tune-moasha", "pymoo-nsga2"),
]

CLOUD = "#D4D4D4"
INK = "#222222"

SETTINGS: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlepad": 3,
    "axes.titley": 1.0,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
    "savefig.dpi": 200,
}


def look(method: str, methods: list[str]) -> dict[str, Any]:
    """A built-in name has one look in every study. Any other keeps its own within the study of `methods`."""
    if method in _OWN_COLORS:
        return dict(_OWN_COLORS[method])
    place = _places(tuple(methods))[method]
    return {
        "color": _COLORS[place % len(_COLORS)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "linestyle": _DASHES[place // len(_COLORS) % len(_DASHES)],
    }


@cache
def _places(methods: tuple[str, ...]) -> dict[str, int]:
    """Other names take the first free place among those of the rarest color."""
    places = {method: _BUILT_IN.index(method) for method in methods if method in _BUILT_IN}
    for method in (method for method in methods if method not in places and method not in _OWN_COLORS):
        uses = Counter(place % len(_COLORS) for place in places.values())
        rarest = min(range(len(_COLORS)), key=uses.__getitem__)
        places[method] = next(place for place in count(rarest, len(_COLORS)) if place not in places.values())
    return places


@dataclass(frozen=True)
class Drawing:
    name: str
    title: str
    caption: str
    figure: Figure

    def save(self, folder: Path, for_print: bool = True) -> None:
        if for_print:
            with files.atomic(folder / f"{self.name}.pdf") as partial:
                self.figure.savefig(partial, metadata={"CreationDate": None})
        with files.atomic(folder / f"{self.name}.png") as partial:
            self.figure.savefig(partial, pil_kwargs={"compress_level": 3})
        files.write(
            folder / f"{self.name}.txt", f"{self.title}\n\n{textwrap.fill(self.caption, break_on_hyphens=False)}\n"
        )
