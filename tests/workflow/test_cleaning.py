"""`mobobench clean`, and searches that go on after it."""

import contextlib
import json
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

import mobobench
from mobobench.cli import app
from mobobench.store.lock import acquired_lock
from mobobench.workflow.steps import report, score
from tests.workflow.counted import Counted

CODE = """
import itertools, random

def evaluate(parameters, seed, folder, resume_from):
    x, y = parameters["x"], parameters["y"]
    if resume_from:
        (folder / f"epoch-{resume_from}").read_text()
    for epoch in itertools.count(resume_from + 1):
        (folder / f"epoch-{epoch}").write_text("w" * 1000)
        noise = random.Random(f"{seed} {x} {epoch}").gauss(0, 0.002)
        yield {"epoch": epoch, "error": (x - 0.8) ** 2 + y + 0.1 / epoch + noise, "size": (1 + 9 * x + y) * epoch**0.1}
"""
PARAMETERS = [{"name": name, "low": 0, "high": 1} for name in "xy"]
OBJECTIVES = [{"name": "error", "tolerance": 0.1}, {"name": "size", "scale": "log"}]
SETTINGS = {"curve": {"name": "epoch", "max": 4}, "start": [{"x": 0.9, "y": 0.1}]}


def command(path, *arguments, succeeds=True):
    with contextlib.chdir(path):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert (done.exit_code == 0) == succeeds, done.output
    return done.output


def folders_in(results):
    return {path.parent.relative_to(results).as_posix() for path in results.glob("journal/**/epoch-1")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = Counted(tmp_path_factory.mktemp("finished"), evaluations=30, methods=["sobol"])
    (folder.path / "train.py").write_text(CODE)
    folder.edit_problem(parameters=PARAMETERS, objectives=OBJECTIVES, **SETTINGS)
    folder.trains()
    with contextlib.chdir(folder.path):
        score(folder.results)
        report(folder.results)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    folder = Counted(tmp_path / "copy")
    shutil.copytree(finished.path, folder.path, dirs_exist_ok=True)
    folder.edit(**finished.study)
    return folder


def picks(folder):
    sizes = pd.read_parquet(folder.results / "reports/live.parquet")["objective_size"]
    limits = [["--limit", f"size={size}", "--best", "error"] for size in sizes.quantile([0.1, 0.3, 0.5, 0.7, 1])]
    ways = [[], ["--rule", "knee"], ["--rule", "mahalanobis"], ["--best", "size"], *limits]
    return [json.loads(command(folder.path, "pick", "study.yaml", *way)) for way in ways]


def test_it_removes_what_cannot_be_picked_when_asked_and_nothing_names_it_afterwards(folder):
    before, picked = folders_in(folder.results), picks(folder)
    size = sum(path.stat().st_size for path in folder.results.glob("journal/**/epoch-*"))
    assert f"Checkpoints take {size / 1000:.1f} kB in {len(before)} folders" in command(
        folder.path, "status", "study.yaml"
    )
    listed = command(folder.path, "clean", "study.yaml")
    assert "add --yes" in listed and folders_in(folder.results) == before

    removed = command(folder.path, "clean", "study.yaml", "--yes")
    after = folders_in(folder.results)
    assert (
        listed.splitlines()[:-1] == removed.splitlines()[:-1] and f"in {len(before - after)} folders. Kept" in removed
    )
    assert len(after) < len(before) / 3 and any("confirm" in name for name in before - after)
    assert picks(folder) == picked
    assert all((folder.results / pick["folder"] / f"epoch-{pick['step']:g}").exists() for pick in picked)
    assert "Verified" in command(folder.path, "verify", folder.results)
    for _ in range(2):  # Also once they are collected again.
        tables = [folder.evaluations(), pd.read_parquet(folder.results / "problems/live/confirmations.parquet")]
        assert set(pd.concat([*tables, pd.read_csv(folder.results / "choices.csv")])["folder"].dropna()) == after
        folder.trains()
    page = (folder.results / "report.html").read_text()
    assert not [name for name in before - after if f'{name}"' in page or f"{name}\\" in page]
    assert "Nothing to remove" in command(folder.path, "clean", "study.yaml", "--yes")


def test_it_waits_for_no_run_and_follows_no_link(folder, tmp_path):
    lock = acquired_lock(folder.results)
    assert "Another process is running" in command(folder.path, "clean", "study.yaml", "--yes", succeeds=False)
    lock.release()
    (run,) = folder.results.glob("journal/*/*/*/0")
    worst, second = folder.evaluations().nlargest(2, "objective_error")["evaluation"]
    for name in ("confirm", str(worst)):
        shutil.move(run / name, tmp_path / name)
        (run / name).symlink_to(tmp_path / name)
    (run / str(second) / "data").symlink_to(tmp_path / "confirm")
    outside = {path: path.stat().st_size for name in ("confirm", str(worst)) for path in (tmp_path / name).rglob("*")}
    command(folder.path, "clean", "study.yaml", "--yes")
    assert all(path.stat().st_size == size for path, size in outside.items()) and not (run / str(second)).exists()


def test_the_front_of_an_earlier_program_stays_and_so_does_one_that_the_results_lack(folder, tmp_path):
    picked = picks(folder)
    shutil.copytree(folder.results, tmp_path / "stale", ignore=shutil.ignore_patterns("journal", "work"))
    folder.edit_code("(x - 0.8)", "(x - 0.3)")
    folder.edit(budget={"evaluations": 16})
    folder.trains()
    rows = folder.evaluations()
    best = rows["folder"].iloc[rows["objective_error"].argmin()]
    shutil.copytree(tmp_path / "stale", folder.results, dirs_exist_ok=True)  # As after a kill before `collect`.
    before = folders_in(folder.results)
    command(folder.path, "clean", folder.results, "--yes")
    assert (folder.results / best).is_dir() and all((folder.results / pick["folder"]).is_dir() for pick in picked)
    assert len(folders_in(folder.results)) < len(before) / 2


def test_a_search_from_python_is_cleaned_and_restarts_a_removed_training(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(CODE, code := {})

    def tune(epochs):
        settings = SETTINGS | {"curve": {"name": "epoch", "max": epochs}, "method": "sobol", "aim": "front"}
        return mobobench.tune(code["evaluate"], PARAMETERS, ["error", "size"], evaluations=12, folder="own", **settings)

    first = tune(4)
    assert "Removed" in command(tmp_path, "clean", "own", "--yes")
    kept = {int(name.rpartition("/")[2]) for name in folders_in(tmp_path / "own")}
    assert kept == {1, *first.front["evaluation"]} and len(kept) < 12
    assert set(tune(4).trials.dropna(subset="folder")["evaluation"]) == kept
    shutil.rmtree(tmp_path / "own" / first.trials["folder"][0])
    longer = tune(6).trials
    assert (longer["status"] == "ok").all() and longer["curve_step"][0] == 6
    assert "Trial 1 began again at epoch 1, since its checkpoint of epoch 4 is gone." in capsys.readouterr().err
