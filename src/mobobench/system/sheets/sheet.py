"""Named columns of a CSV, TSV, Excel or Parquet file, as a frame indexed by the file's own row numbers."""

import csv
import datetime
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import webencodings

from mobobench.core.errors import InputError, unknown
from mobobench.system.sheets.cells import NOTHING, comparable
from mobobench.system.text import TEXT

MAX_ROWS = 10_000_000
MAX_BYTES = 2_000_000_000
_MAX_ROWS_ABOVE_HEADER = 50
_DELIMITERS = ",;\t|"
# What our own files, scikit-learn and Optuna put before a name.
_PREFIXES = ("param_", "params_", "objective_", "values_", "user_attrs_")
_LABEL = "\0first column"
_TOTALS, _STATISTICS = "(?:grand |sub)?totals?|summe|gesamt", "sum|mean|average|avg|median|mittelwert"
_MAX_SUMMARY_ROWS = 4
# Excel's other errors, such as #DIV/0!, are results of a calculation, and mark a failed evaluation.
_BROKEN_FORMULAS = {"#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"}

Wanted = Callable[[str], bool]
Locate = Callable[[Sequence[object]], dict[int, str]]


def read_sheet(
    path: Path, names: Sequence[str], decimal: str = ".", also: Wanted = lambda title: False, optional: bool = False
) -> pd.DataFrame:
    """The columns `names`, in any letter case or after a usual prefix, and the others whose titles `also` accepts.

    Columns hold stripped text, unless the file gave them a type. A typed number among text is spelled with `decimal`.
    If `names` are `optional`, those that it lacks are left out.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES / 1e9:g} GB.")
        suffix = path.suffix.lower()
        if suffix in (".xls", ".ods", ".numbers"):
            raise InputError("this format cannot be read. Save it as .xlsx or .csv.")
        reader = {".parquet": _parquet, ".pq": _parquet, ".xlsx": _excel, ".xlsm": _excel}.get(suffix, _delimited)
        frame = reader(path, names, partial(_positions, names=names, also=also, optional=optional))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}.") from None
    except (pa.ArrowException, zipfile.BadZipFile, csv.Error) as error:
        raise InputError(f"cannot read it: {str(error).splitlines()[0]}") from None
    _refuse_summary_rows(frame)
    frame = frame.drop(columns=_LABEL, errors="ignore")
    names = [name for name in names if name in frame]
    if not names:
        return frame
    for name in frame.select_dtypes(exclude=["number", "timedelta"]):
        column = frame[name] if frame[name].dtype == TEXT else frame[name].astype(object).map(_speller(decimal))
        frame[name] = column.astype(TEXT).fillna("").str.strip()
        garbled = frame.index[frame[name].str.contains("\ufffd", regex=False)]
        if len(garbled):
            raise InputError(f"row {garbled[0]}, column {name!r} is not UTF-8 text. Save the file as CSV UTF-8.")
    blank = (frame.isna() | frame.isin(["", "-"])).all(axis=1)
    repeated_header = frame[names].isin({name: _spellings(name) for name in names}).all(axis=1)
    frame = frame[~blank & ~repeated_header]
    if frame.empty:
        raise InputError("it has no rows below its header.")
    return frame


def _refuse_summary_rows(frame: pd.DataFrame) -> None:
    """A word such as "mean" may also be a parameter's value. It is a label where its column has no other word."""
    last = frame[~(frame.isna() | frame.isin([""])).all(axis=1)].tail(_MAX_SUMMARY_ROWS)
    for (row, name), cell in last.astype(object).stack().items():
        if found := re.fullmatch(f"(?:({_TOTALS})|{_STATISTICS}):?", comparable(cell)):
            above = pd.Series(frame.loc[frame.index < row, name].dropna().unique()).map(comparable).astype(TEXT)
            is_numeric = not above[~above.isin(NOTHING)].str.fullmatch(r"\D+").any()
            is_label = found[1] or name == _LABEL or (is_numeric and len(above) > 1)
            if is_label and (frame.index < row).sum() > 1 and comparable(cell) not in set(above):
                raise InputError(f"row {row}, {cell!r}, sums up the others, and is no evaluation. Delete it.")


def _spellings(name: str) -> list[str]:
    return [name, *(prefix + name for prefix in _PREFIXES)]


def _speller(decimal: str) -> Callable[[Any], str]:
    def spell(value: Any) -> str:
        if isinstance(value, datetime.time):  # How Excel holds a duration of less than a day.
            return value.isoformat()
        if isinstance(value, float):
            return "" if pd.isna(value) else repr(value).replace(".", decimal)
        return "" if value is None or value is pd.NaT or value is pd.NA else str(value)

    return spell


def _check_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"it has {rows:,} rows, past the limit of {MAX_ROWS:,}. Keep a random part of them.")


def _positions(header: Sequence[object], names: Sequence[str], also: Wanted, optional: bool) -> dict[int, str]:
    """Where each wanted column stands, and what to call it."""
    titles = ["" if pd.isna(title) else str(title).strip() for title in header]
    found = {}
    for name in names:
        places = [place for place, title in enumerate(titles) if title == name]
        for spelling in map(comparable, _spellings(name)):
            places = places or [place for place, title in enumerate(titles) if comparable(title) == spelling]
        if optional and (not places or places[0] in found):
            continue
        if not places:
            if "\ufffd" in "".join(titles):
                raise InputError(f"it has no column {name!r}, and is not UTF-8 text. Save the file as CSV UTF-8.")
            raise unknown("column", name, filter(None, titles))
        if len(places) > 1:
            raise InputError(f"it has {len(places)} columns called {name!r}. Rename all but one.")
        found[places[0]] = name
    for place, title in enumerate(titles):
        if title and place not in found and also(title):
            found[place] = f"{title} ({place + 1})" if title in found.values() else title
    return found


def _header_row(rows: Sequence[Sequence[object]], names: Sequence[str]) -> int:
    """The first row with the most of the wanted names. If none has any, the first of the fullest."""
    wanted = {comparable(spelling) for name in names for spelling in _spellings(name)}
    merits = [
        (len(wanted & set(map(comparable, row))), sum(pd.notna(cell) and cell != "" for cell in row)) for row in rows
    ]
    if not merits:
        raise InputError("it is empty.")
    most = max(hits for hits, _ in merits)
    return max(range(len(rows)), key=lambda row: merits[row] if merits[row][0] == most else (-1, 0))


def _parquet(path: Path, names: Sequence[str], locate: Locate) -> pd.DataFrame:
    file = pq.ParquetFile(path)
    _check_size(file.metadata.num_rows)
    header = file.schema_arrow.names
    found = locate(header)
    frame = file.read([header[place] for place in found]).to_pandas(ignore_metadata=True)
    return frame.set_axis(list(found.values()), axis=1).set_axis(frame.index + 1)


def _excel(path: Path, names: Sequence[str], locate: Locate) -> pd.DataFrame:
    """From the first sheet that has the most of the columns."""
    with pd.ExcelFile(path, engine="openpyxl") as book:
        options: Any = {"header": None, "dtype": object, "keep_default_na": False}
        tops = [
            pd.read_excel(book, name, nrows=_MAX_ROWS_ABOVE_HEADER, **options).to_numpy() for name in book.sheet_names
        ]
        places = [(sheet, row) for sheet, top in enumerate(tops) for row in range(len(top))]
        sheet, row = places[_header_row([tops[sheet][row] for sheet, row in places], names)]
        found = _with_label(locate(tops[sheet][row]))
        frame = pd.read_excel(book, sheet, **options).iloc[row + 1 :, list(found)]
        if (frame.isna() | frame.isin([""])).any(axis=None):
            used = {place for place in found if found[place] != _LABEL}
            _check_formulas(path, book.book.worksheets[sheet], used, row)
    return frame.set_axis(list(found.values()), axis=1).set_axis(frame.index + 1)


def _check_formulas(path: Path, values: Any, columns: set[int], header_row: int) -> None:
    """pandas reads a broken formula, and one whose value was never stored, as an empty cell."""
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        formulas = book[values.title]
        formulas.reset_dimensions()
        rows = zip(values.iter_rows(min_row=header_row + 2), formulas.iter_rows(min_row=header_row + 2), strict=False)
        for stored, written in rows:
            for cell, formula in ((stored[place], written[place]) for place in columns if place < len(stored)):
                if cell.value in _BROKEN_FORMULAS:
                    raise InputError(f"cell {cell.coordinate} holds {cell.value}. Mend it, or leave it empty.")
                if cell.value is None and cell.data_type == "n" and formula.data_type == "f":
                    raise InputError(
                        f"cell {formula.coordinate} has a formula with no stored value. Open the file in a "
                        "spreadsheet program, and save it again."
                    )


def _with_label(found: dict[int, str]) -> dict[int, str]:
    """With the file's first column, where a summary row has its label."""
    return found if 0 in found else found | {0: _LABEL}


def _delimited(path: Path, names: Sequence[str], locate: Locate) -> pd.DataFrame:
    content = webencodings.decode(path.read_bytes(), "utf-8")[0].encode()
    _check_size(content.count(b"\n") - _MAX_ROWS_ABOVE_HEADER)
    top = content[:1_000_000].splitlines()[:_MAX_ROWS_ABOVE_HEADER]
    # The header is the line, and the delimiter the one, that gives the most of the names.
    readings = list(itertools.product(range(len(top)), _DELIMITERS))
    lines = [line.decode(errors="ignore")[:50_000] for line in top]
    cells = [next(csv.reader([lines[row]], delimiter=mark, skipinitialspace=True)) for row, mark in readings]
    best = _header_row(cells, names)
    (row, delimiter), header = readings[best], cells[best]
    found = _with_label(locate(header))

    def on_ragged_row(ragged: Any) -> str:
        if ragged.actual_columns == 1 or ragged.text.startswith("#") or not ragged.text.strip(f" {delimiter}"):
            return "skip"  # A note, or an empty row.
        faults.append(f"row {ragged.number} has {ragged.actual_columns} cells, but the header has {len(header)}.")
        return "error"

    faults: list[str] = []
    columns, wanted = list(map(str, range(len(header)))), list(map(str, found))
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO(content + b"\n\n"),
            pyarrow.csv.ReadOptions(skip_rows=row + 1, column_names=columns, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())),
        )
    except pa.ArrowInvalid:
        if faults:
            raise InputError(f"{faults[0]} A value that holds {delimiter!r} needs quotes around it.") from None
        raise
    frame = table.to_pandas().set_axis(list(found.values()), axis=1).set_axis(pd.RangeIndex(len(table)) + row + 2)
    frame.attrs["delimiter"] = delimiter
    return frame
