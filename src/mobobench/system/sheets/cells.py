"""Numbers and durations as people write them, with no silent guess where `1,234` could be either."""

import re
import unicodedata
from typing import Literal

import numpy as np
import pandas as pd

from mobobench.core.errors import InputError
from mobobench.system.text import TEXT

Decimal = Literal[".", ","]

NOTHING = ["", "-", "–", "?", "nan", "na", "n/a", "#n/a", "null", "none", "nat", "<na>"]
"""What stands for a missing value, in lower case."""
_MARKS: tuple[Decimal, ...] = (".", ",")
_NOT_FINITE = ["inf", "+inf", "-inf", "infinity", "-infinity", "#div/0!", "#num!", "#value!"]
_MAX_NUMBERED_CATEGORIES = 15
_SPACES = " \u00a0\u202f'’"
_ARABIC_SIGNS = {"\u066b": ".", "\u066c": " ", "\u066a": "%"}
_AMBIGUOUS = r"[+−-]?[1-9]\d{0,2}[.,]\d{3} ?%?"
_DURATION = r"^(?:.*\d:\d\d:|(?:\d+ ?[dhm][a-z]* ?)*)(\d[\d.,]*)[ \xa0]?(?:[µmn]?s|m|(?:sec|min|h)[a-z]*)?$"


def comparable(text: object) -> str:
    return unicodedata.normalize("NFKC", " ".join(str(text).split())).casefold()


def commonest_spellings(words: pd.Series) -> dict[str, str]:
    """Spellings that differ only in letter case, Unicode form or a final full stop mean the commonest of them."""
    commonest: dict[str, str] = {}
    ranked = words.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    return {word: commonest.setdefault(comparable(word).rstrip("."), word) for word in ranked}


def with_ascii_digits(column: pd.Series) -> pd.Series:
    """Full-width digits and signs, and the digits of other scripts, as the ASCII ones."""
    if column.dtype != TEXT:
        return column
    foreign = column[column.str.contains(r"[^\x00-\x7f]")]
    spellings = {cell: "".join(map(_as_ascii, cell)) for cell in foreign.unique()}
    return column.mask(column.index.isin(foreign.index), foreign.map(spellings)) if spellings else column


def _as_ascii(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.east_asian_width(character) == "F":
        return unicodedata.normalize("NFKC", character)
    return _ARABIC_SIGNS.get(character, character)


def _pattern(decimal: str) -> str:
    groups = ("," if decimal == "." else ".") + _SPACES
    point = re.escape(decimal)
    plain = rf"(?:\d+{point}?\d*|{point}\d+)(?:[eE][+−-]?\d+)?"
    return rf"[+−-]?(?:{plain}|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+(?:{point}\d*)?)[ {_SPACES[1:3]}]?%?"


def decimal_mark(frame: pd.DataFrame) -> Decimal:
    """The mark that the frame's text columns use. One file has one."""
    proof: dict[Decimal, str] = {}
    doubt = None
    for name in frame.select_dtypes(TEXT):
        column = with_ascii_digits(frame[name])
        cells = column[column.str.contains("[.,]")]
        # pandas writes durations with a point in any locale, so only their commas say something.
        commas = cells.str.contains(",")
        cells = cells.mask(commas, cells[commas].str.replace(_DURATION, r"\1", regex=True))
        fits = {mark: cells.str.fullmatch(_pattern(mark)) for mark in _MARKS}
        # Text such as "64,32" beside other words is a label, not a number.
        if not (fits["."] | fits[","]).all() and not fits["."].any():
            continue
        for mark, other in zip(_MARKS, reversed(_MARKS), strict=True):
            sure = cells[fits[mark] & ~fits[other]]
            if len(sure):
                proof.setdefault(mark, _where(name, sure))
        unsure = cells[cells.str.fullmatch(_AMBIGUOUS)]
        if frame.attrs.get("delimiter") != ";":  # Only files with semicolons group thousands by points.
            unsure = unsure[unsure.str.contains(",")]
        doubt = doubt or (_where(name, unsure) if len(unsure) else None)
    advice = 'Set `decimal: "."` or `decimal: ","` for this problem.'
    if len(proof) > 1:
        raise InputError(f"{proof['.']} has a decimal point, but {proof[',']} has a decimal comma. {advice}")
    if doubt and not proof:
        raise InputError(f"{doubt} is ambiguous: its mark may be a decimal one, or group thousands. {advice}")
    return next(iter(proof), ".")


def _where(name: object, cells: pd.Series) -> str:
    return f"{cells.iloc[0][:40]!r} in row {cells.index[0]}, column {name!r}"


def as_numbers(column: pd.Series, decimal: Decimal) -> pd.Series:
    """NaN where a cell holds no number. A percentage becomes a share."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype != TEXT:
        return column.astype(float)
    column = with_ascii_digits(column)
    cells = column.where(column.str.fullmatch(_pattern(decimal)))
    digits = cells.str.replace(f"[{_SPACES}%{',' if decimal == '.' else '.'}]", "", regex=True)
    digits = digits.str.replace("−", "-").str.replace(",", ".")
    # Moving the exponent gives the very float that the share would have been written as.
    percent = cells.str.endswith("%", na=False) & ~cells.str.contains("[eE]", na=False)
    return digits.mask(percent, digits + "e-2").astype(float)


def as_measurements(column: pd.Series, decimal: Decimal) -> pd.Series:
    """Numbers, with durations in seconds. NaN where a value is missing or infinite; other text is refused."""
    column = with_ascii_digits(column)
    values = as_numbers(column, decimal)
    if column.dtype == TEXT:
        words = column[values.isna() & ~column.str.lower().isin(NOTHING + _NOT_FINITE)]
        timed = words.str.replace("\u00a0", " ")
        timed = timed[timed.str.contains(r"\d\s*[a-zA-Zµ]|\d:\d+:\d")]
        if decimal == ",":
            timed = timed.str.replace(r"(\d),(\d)", r"\1.\2", regex=True)
        timed = timed[~timed.str.contains(r"\d,(?:\d\d?|\d{4,})(?:\D|$)")]  # pandas would read "1,5 s" as 15 s.
        values[timed.index] = pd.to_timedelta(timed, errors="coerce").dt.total_seconds()
        unread = words[values[words.index].isna()]
        if len(unread):
            raise InputError(
                f"{_where(column.name, unread)} is neither a number nor a duration such as 0:02:27 or 2m 27s. "
                "Leave the cell empty if the evaluation failed."
            )
    return values.where(np.isfinite(values))


def as_feature(column: pd.Series, decimal: Decimal) -> pd.Series:
    """Numbers if it holds nothing else, and otherwise categories. NaN where a value is missing."""
    numbers = as_numbers(column, decimal)
    if column.dtype != TEXT:
        return numbers
    filled = column[~column.str.lower().isin(NOTHING)]
    words = filled[numbers[filled.index].isna()]
    if words.empty:
        return numbers
    # A unit or a slip would otherwise turn every number into a category of its own.
    if with_ascii_digits(filled).str.match(r"\W{0,3}\d").mean() > 0.9 and filled.nunique() > _MAX_NUMBERED_CATEGORIES:
        raise InputError(
            f"{_where(column.name, words)} is no plain number, though the column looks numeric. "
            "Correct it, or name the column in 'ignore'."
        )
    return column.map(commonest_spellings(column)).mask(column.isin(["", "?"]))


def check_positive(values: pd.Series) -> None:
    wrong = values[values <= 0]
    if len(wrong):
        raise InputError(
            f"column {values.name!r} has {wrong.iloc[0]:g} in row {wrong.index[0]}, but a log scale needs values "
            "above zero. Use `scale: linear`."
        )
