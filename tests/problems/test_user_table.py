import datetime
import io
import re

import numpy as np
import pandas as pd
import pytest

from mobobench.core.errors import InputError
from mobobench.core.spaces.dimensions import Range
from mobobench.problems.registry import PROBLEMS
from mobobench.system.sheets import sheet
from tests.methods.names import installed
from tests.tables import Case, look_up

CLEAN = """\
trial,λ,depth,kind,accuracy,seconds
1,0.001,2,relu,0.5,1200.5
2,0.01,None,tanh,0.75,90.0
3,0.01,None,tanh,0.25,30.0
4,0.1,8,relu,,2.5
5,0.1,2,tanh,0.9,0.25
"""
SETTINGS = {
    "use": "table",
    "parameters": [{"name": "λ", "scale": "log"}, "depth", "kind"],
    "objectives": [{"name": "accuracy", "goal": "max"}, {"name": "seconds", "scale": "log"}],
    "cost": "seconds",
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content=None, name="log.csv", **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        spec = PROBLEMS.parse({**SETTINGS, "path": name, **settings}, tmp_path)
        spec.check_files()
        spec.prepare(tmp_path)
        return spec.load(tmp_path)

    return read


def contents(table):
    trials = [look_up(table, row) for row in table.rows]
    return [(*trial.configuration.values(), list(trial.values.values()) or None, trial.cost) for trial in trials]


EXPECTED = [
    (0.001, 2, "relu", [0.5, 1200.5], 1200.5),
    (0.01, None, "tanh", [0.5, 60.0], 60.0),
    (0.1, 2, "tanh", [0.9, 0.25], 0.25),
    (0.1, 8, "relu", None, 2.5),
]

VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": EUROPEAN,
    "thousands by points": EUROPEAN.replace("1200,5", "1.200,5"),
    "thousands by commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "byte-order mark and CRLF": ("\ufeff" + CLEAN).replace("\n", "\r\n"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title and empty rows": "Tuning run; May, 2024\n\n" + CLEAN.replace("\n3", "\n\n,,,,,\n3") + "\nExported by hand",
    "letter case and spaces": CLEAN.replace("kind", " KIND").replace("5,0.1,2,tanh", "5, 0.1 ,2,Tanh"),
    "blank for None": CLEAN.replace("None", ""),
    "whole numbers as floats": CLEAN.replace(",2,", ",2.0,"),
    "percentages": CLEAN.replace("0.75", "75%").replace("0.9", "90 %"),
    "durations": CLEAN.replace("1200.5", "0 days 00:20:00.500000")
    .replace("90.0", "1m 30s")
    .replace("0.25\n", "250ms\n"),
    "NaN for empty": CLEAN.replace(",,", ",NaN,"),
    "rows in another order": "\n".join(CLEAN.splitlines()[:1] + CLEAN.splitlines()[:0:-1]),
    "two files joined": CLEAN + CLEAN,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, variant):
    assert contents(read(VARIANTS[variant])) == EXPECTED


def test_parquet_and_excel(read, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN))
    frame.assign(seconds=pd.to_timedelta(frame["seconds"], "s")).to_parquet(tmp_path / "log.parquet")
    assert contents(read(name="log.parquet")) == EXPECTED
    with pd.ExcelWriter(tmp_path / "log.xlsx") as book:
        pd.DataFrame([["Notes"]]).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Trials", startrow=2, index=False)
        book.sheets["Trials"]["A1"], book.sheets["Trials"]["F5"] = "A title", datetime.time(0, 1, 30)
    assert contents(read(name="log.xlsx")) == EXPECTED


def test_numbers_keep_their_spacing_and_words_are_categories(read):
    rate, depth, kind = read(CLEAN).parameters
    assert rate.positions == pytest.approx((0, 0.5, 1))
    assert (depth.values, depth.positions, kind.positions) == ((2, 8, None), (0, 1), ())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (None, "no file 'log.csv'"),
        (CLEAN.replace("accuracy", "accurracy"), "Did you mean 'accurracy'"),
        (CLEAN.replace("trial", "kind"), "2 columns called 'kind'"),
        (CLEAN.replace("0.001", "0"), "'λ' has 0 in row 2, but a log scale"),
        (CLEAN.replace("0.25\n", "-1\n"), "'seconds' has -1 in row 6"),
        (CLEAN.replace("0.75", "good"), "'good' in row 3, column 'accuracy'"),
        (CLEAN.replace("90.0", "1:30"), "neither a number nor a duration"),
        (CLEAN.replace("90.0", '"1,5 s"'), "has a decimal point, but"),
        (CLEAN.replace("0.75", "0,75"), "row 3 has 7 cells"),
        (EUROPEAN.replace("0,75", "0.75"), "has a decimal point, but"),
        ("λ;depth;kind;accuracy;seconds\n1;2;a;3;1,200\n", "'1,200' in row 2, column 'seconds' is ambiguous"),
        (CLEAN.splitlines()[0], "no rows"),
        ("", "empty"),
        (bytes(range(256)), "log.csv"),
        (CLEAN.encode().replace(b"relu", b"r\xe9lu"), "row 2, column 'kind' is not UTF-8"),
    ],
)
def test_a_bad_table_gets_a_message_that_names_the_cause(read, content, expected):
    with pytest.raises(InputError, match=expected):
        read(content)


def test_the_decimal_option_settles_a_doubt(read):
    content = "λ;depth;kind;accuracy;seconds\n1;2;a;3;1,200\n"
    assert [read(content, decimal=mark).true_values[0, 1] for mark in ".,"] == [1200, 1.2]


@pytest.mark.parametrize("duration", ["61,5 s", "1m 1,5s", "0:01:01,500"])
def test_durations_alone_can_show_a_decimal_comma(read, duration):
    content = f"λ;depth;kind;accuracy;seconds\n1;2;a;3;{duration}\n"
    assert read(content).true_values[0, 1] == 61.5


def test_a_comma_is_not_dropped_from_a_duration(read):
    with pytest.raises(InputError, match="neither a number nor a duration"):
        read(CLEAN.replace("90.0", '"1,5 s"'), decimal=".")


@pytest.mark.parametrize("delimiter", ";\t")
def test_a_name_may_hold_a_comma(read, delimiter):
    assert contents(read(EUROPEAN.replace("trial", "trial, in order").replace(";", delimiter))) == EXPECTED


def test_lists_of_sizes_stay_text(read):
    content = CLEAN.replace("relu", '"64,32"').replace("tanh", '"128,128"')
    assert read(content, decimal=".").parameters[2].values == ("128,128", "64,32")


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="past the limit of 100"):
        read(CLEAN * 100)


@pytest.mark.parametrize("method", ["sobol", "occam", "qnehvi", "optuna-tpe"])
def test_methods_search_the_rows_of_a_table_that_is_no_grid(read, rng, method):
    installed(method)
    frame = pd.DataFrame({"λ": rng.lognormal(size=400), "depth": rng.choice(["2", "8", ""], 400), "kind": "relu"})
    frame = frame.assign(accuracy=np.where(frame["λ"] < 3, np.tanh(frame["λ"]), np.nan), seconds=frame["λ"] + 1)
    table = read(frame.to_csv())
    assert isinstance(table.parameters[0], Range)
    run = Case("sparse", table, PROBLEMS.parse({**SETTINGS, "path": ""}).full_objectives).run(method, steps=4)
    assert (table.space.locate(run.points) >= 0).sum() == 26
    assert run.fallbacks == 0


@pytest.mark.parametrize("row", ["Total,0.221,12,,2.4,1323.25", "Mean:,,,,0.6,264", ",TOTAL,,,2.4,1323\n,,,,,\n"])
def test_a_summary_row_is_refused(read, row):
    with pytest.raises(InputError, match=r"row 7, .* sums up the others"):
        read(CLEAN + row)


def test_a_summary_row_is_refused_under_a_column_with_one_value(read):
    with pytest.raises(InputError, match="sums up the others"):
        read(re.sub(r"(?m)^\d,", "run,", CLEAN) + "Total,0.221,12,,2.4,1323.25")


def test_mean_may_be_a_parameters_value(read):
    assert len(read(CLEAN + "6,0.1,2,mean,0.9,3\n").rows) == 5


@pytest.mark.parametrize(
    ("cell", "expected"), [("#REF!", "cell E3 holds #REF!"), ("=E2*2", "cell E3 has a formula with no stored value")]
)
def test_a_broken_formula_is_named(read, tmp_path, cell, expected):
    frame = pd.read_csv(io.StringIO(CLEAN)).astype(object)
    frame.loc[1, "accuracy"] = cell
    frame.to_excel(tmp_path / "log.xlsx", index=False)
    with pytest.raises(InputError, match=expected):
        read(name="log.xlsx")


FULL_WIDTH = {ord(character): ord(character) + 0xFEE0 for character in "0123456789.,%:-e"}
ARABIC = {ord("."): 0x66B} | {ord("0") + digit: 0x660 + digit for digit in range(10)}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("0.001", "0.001".translate(FULL_WIDTH)),
        CLEAN.replace("0.001", "1e-3".translate(FULL_WIDTH)).replace("0.75", "75%".translate(FULL_WIDTH)),
        CLEAN.replace("90.0", "0:01:30".translate(FULL_WIDTH)),
        re.sub(r"[\d,]+", lambda number: number[0].translate(FULL_WIDTH), EUROPEAN),
        CLEAN.translate(ARABIC),
    ],
    ids=["one cell", "exponent and percent", "duration", "decimal comma", "arabic"],
)
def test_digits_of_other_scripts_are_numbers(read, content):
    assert contents(read(content)) == contents(read(CLEAN))


def test_pruned_rows_are_left_out_and_failed_ones_lose_their_values(read):
    header, *rows = CLEAN.replace("relu,,", "relu,0.99,").splitlines()
    states = ["COMPLETE", "COMPLETE", "COMPLETE", "FAIL", "COMPLETE"]
    export = [f"{header},state", *map(",".join, zip(rows, states, strict=True)), "6,0.5,2,relu,0.95,0.1,PRUNED"]
    assert contents(read("\n".join(export))) == contents(read(CLEAN))
    with pytest.raises(InputError, match=r"no row is a finished evaluation.*'RUNNING'"):
        read("\n".join(export).replace("COMPLETE", "RUNNING"))
