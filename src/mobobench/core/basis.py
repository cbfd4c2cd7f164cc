"""What the measurements of a check differ in: fresh seeds, or folds of rows that the search never saw."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Basis:
    noun: str = "seed"
    unit: str = "fresh seed"
    coverage: str = ""
    """What a verdict covers, in place of the usual sentence."""
    why_unchecked: str = ""
    """In place of the usual reason."""
    rows: int = 0
    """Of the whole data, if the check is on a part of them. Only more rows can then settle an unsure pick."""
    grain: float = 0.0
    """How far one row can move a measurement's score."""
