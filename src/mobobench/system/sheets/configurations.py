"""A table's cells as the values of parameters that are declared elsewhere."""

import math
import re

import pandas as pd

from mobobench.core.spaces.dimensions import Dimension, Range
from mobobench.core.values import Value, as_text
from mobobench.system.sheets.cells import NOTHING, Decimal, as_numbers, comparable
from mobobench.system.text import TEXT

# An export keeps fewer digits than a float has.
_TOLERANCE = 1e-7


def as_values(column: pd.Series, parameter: Dimension, decimal: Decimal) -> list[Value]:
    texts = column.astype(TEXT).fillna("").tolist()
    numbers = dict(zip(texts, as_numbers(column, decimal).tolist(), strict=True))
    meanings = {text: _meaning(parameter, text, number) for text, number in numbers.items()}
    return [meanings[text] for text in texts]


def _meaning(parameter: Dimension, text: str, number: float) -> Value:
    """The parameter's value that a cell stands for, or else what the cell holds."""
    exact = (parameter.low, parameter.high) if isinstance(parameter, Range) else parameter.values
    if text in exact:
        return text
    if re.fullmatch(r"[+-]?(\.?inf|infinity|∞)", text.lower()):
        number = -math.inf if text.startswith("-") else math.inf
    if "." in text and any(isinstance(value, float) and value == number for value in exact):
        return number  # Both 1 and 1.0 may be choices.
    for value in exact:
        if isinstance(value, list | tuple | dict):
            fits = _bare(text) in (_bare(as_text(value)), _bare(str(value)))
        elif isinstance(value, bool | str):
            fits = comparable(text) == comparable(value)
        else:
            fits = text.lower() in NOTHING if value is None else math.isclose(number, value, rel_tol=_TOLERANCE)
        if fits:
            return value
    return text if math.isnan(number) else number


def _bare(text: str) -> str:
    """A list's items, whether it was written as JSON, as a tuple, or with no brackets."""
    return re.sub(r"""[\s"'()\[\]]""", "", text).rstrip(",").lower()
