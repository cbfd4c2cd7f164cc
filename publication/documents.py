"""The documents whose tables are generated. Each table stands between `<!-- generated: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Callable
from pathlib import Path

from mobobench.bundled import ROOT
from publication import tables
from publication.claims import compression, damped_cosine, dissertation, sucb

DOCUMENTS = [ROOT / "README.md", ROOT / "docs" / "findings.md"]

_HEADLINE = ["occam", "qnehvi", "qehvi", "parego", "optuna-tpe", "optuna-nsga2", "random"]
_TABLES: dict[str, Callable[[], str]] = {
    "headline": lambda: tables.standing("leaderboard", _HEADLINE),
    "leaderboard": lambda: tables.standing("leaderboard"),
    "rivals": lambda: tables.standing("rivals"),
    "regret-ratios": tables.regret_ratios,
    "losses": tables.losses,
    "table-3-3": tables.table_3_3,
    "snapping": tables.snapping,
    "dissertation-claims": lambda: tables.claims(dissertation.claims()),
    "sucb-claims": lambda: tables.claims(sucb.claims()),
    "damped-cosine-claims": lambda: tables.claims(damped_cosine.claims()),
    "compression-claims": lambda: tables.claims(compression.claims()),
}


def regenerated(path: Path) -> str:
    def block(found: re.Match[str]) -> str:
        return f"<!-- generated: {found[1]} -->\n{_TABLES[found[1]]()}\n<!-- end -->"

    return re.sub(r"<!-- generated: (\S+) -->.*?<!-- end -->", block, path.read_text("utf-8"), flags=re.DOTALL)
