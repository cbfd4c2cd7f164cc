"""A column of a user's table as a parameter, and each row's code for it."""

import numpy as np
import pandas as pd

from mobobench.core.arrays import Array
from mobobench.core.errors import InputError
from mobobench.core.spaces.dimensions import MAX_CATEGORIES, Dimension, Levels, Range
from mobobench.core.values import Value
from mobobench.system.sheets.cells import (
    Decimal,
    as_numbers,
    check_positive,
    commonest_spellings,
    comparable,
    with_ascii_digits,
)
from mobobench.system.text import TEXT

# With more distinct numbers than this, a column is a sample from a range and not a grid.
_MAX_GRID_LEVELS = 256
_SPECIAL: dict[str, Value] = {"": None, "none": None, "null": None, "nan": None, "true": True, "false": False}


def read_parameter(column: pd.Series, log: bool, decimal: Decimal) -> tuple[Dimension, Array]:
    """Numbers keep their order and spacing. Blanks and words, also among numbers, are categories."""
    name, numbers = str(column.name), as_numbers(column, decimal) + 0.0
    numbers = numbers.where(np.isfinite(numbers))
    if column.dtype == TEXT and decimal == ".":
        listed = with_ascii_digits(column).str.contains(r"\d,\d")
        if numbers[listed].isna().any():
            numbers = numbers.mask(listed)  # Beside "64,32", "128,128" is a list too.
    if log:
        check_positive(numbers)
    is_number = numbers.notna().to_numpy()
    distinct, ranks = np.unique(numbers[is_number], return_inverse=True)
    whole = bool((distinct % 1 == 0).all() and (np.abs(distinct) < 2**53).all())
    if is_number.all() and len(distinct) > _MAX_GRID_LEVELS:
        return Range(name, distinct[0], distinct[-1], log, whole), numbers.to_numpy()

    text = column[~is_number].astype(TEXT).fillna("")
    if text.nunique() > MAX_CATEGORIES:
        raise InputError(
            f"column {name!r} has {text.nunique():,} different words, such as {text.iloc[0][:40]!r}, "
            f"past the limit of {MAX_CATEGORIES} for a parameter."
        )
    meanings = {
        word: _SPECIAL.get(comparable(word).rstrip("."), commonest)
        for word, commonest in commonest_spellings(text).items()
    }
    words = sorted(set(meanings.values()), key=str)
    codes = np.empty(len(column))
    codes[is_number] = ranks
    codes[~is_number] = text.map({word: len(distinct) + words.index(value) for word, value in meanings.items()})
    stretched = np.log(distinct) if log else distinct
    positions = (stretched - stretched[0]) / (np.ptp(stretched) or 1) if len(distinct) else stretched
    values = (distinct.astype(int) if whole else distinct).tolist()
    return Levels(name, (*values, *words), tuple(positions.tolist())), codes
