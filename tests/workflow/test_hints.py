"""A study, or a call of `tune`, that learns from earlier searches."""

import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from mobobench import tune
from tests.workflow.counted import PROBLEM, Counted

TABLE = "x,kind,error,size\n0.8,a,-1,0.5\n0.1,bb,0,0.1\n1.5,a,0,1\n"


def rows(study):
    return pd.read_parquet(study.path / "results/study/evaluations/live.parquet")


def has_hints(study):
    return "hint" in set(rows(study)["origin"])


def test_a_changed_program_learns_from_its_own_log(tmp_path):
    study = Counted(tmp_path, evaluations=11)
    study.trains()
    best = rows(study).nsmallest(1, "objective_error")["param_x"].item()
    study.edit_code("+ 0.1 *", "+ 1 + 0.1 *")
    assert study.trains() == 11
    assert "11 hints from its own earlier search in journal/live/auto-1" in study.output
    today = rows(study)
    assert today.loc[0, ["origin", "param_x"]].tolist() == ["hint", best]
    assert len(today) == 11 and today["objective_error"].min() > 1

    study.edit(methods=["occam", "random"])
    study.trains()
    assert not has_hints(study) and "hint" not in study.output

    study.edit(methods=["occam"])
    assert study.trains() == 0 and has_hints(study)
    study.trains(fresh=True)
    assert not has_hints(study) and study.trains() == 0 and "hint" not in study.output


def test_a_comparison_that_starts_afresh_has_no_hints(tmp_path):
    study = Counted(tmp_path, evaluations=3, methods=["random", "sobol"])
    study.trains()
    study.edit_code("+ 0.1 *", "+ 1 + 0.1 *")
    assert study.trains() == 6 and not has_hints(study)


def test_a_finished_study_outlives_its_hints_and_its_archive_has_none(tmp_path):
    study, table = Counted(tmp_path / "project", evaluations=11), tmp_path / "project" / "old.csv"
    study.edit_problem(learn_from=str(table))
    assert "old.csv: there is no such file" in study.refusal() and study.calls == 0
    table.write_text(TABLE)
    assert study.trains() == 11
    assert "2 hints" in study.output and "1 of 3 rows (4)" in study.output
    before = rows(study)
    assert before["origin"].tolist() == ["hint"] * 2 + ["method"] * 9 and before["objective_error"].min() > 0
    table.write_text(TABLE + "0.5,a,-2,0.01\n")
    assert study.trains() == 0
    table.unlink()
    assert study.trains() == 0 and rows(study).equals(before)

    study.call("mobobench", "archive", "study.yaml")
    assert "learned from earlier searches" in study.call("mobobench", "verify", "results/study.tar.gz", "--rerun", "1")
    with tarfile.open(study.path / "results/study.tar.gz") as archive:
        packed = {member.name: archive.extractfile(member).read() for member in archive}
    assert not any(str(tmp_path).encode() in content or "hints" in name for name, content in packed.items())
    assert b"learn_from" not in packed["study/study/mobobench-study.yaml"]


def test_one_problem_of_another_study(tmp_path):
    problems = [PROBLEM | {"name": name, "budget": {"evaluations": 2 + len(name)}} for name in ("a", "bb")]
    Counted(tmp_path / "old", problems=problems, methods=["random"]).trains()
    study = Counted(tmp_path / "new", evaluations=3, methods=["random"])
    study.edit_problem(learn_from="../old/results/study")
    assert "it has the problems a and bb" in study.refusal()
    study.edit_problem(learn_from="../old/results/study/bbb")
    assert "Did you mean 'bb'?" in study.refusal()
    shutil.rmtree(tmp_path / "old/results/study/evaluations")  # As before a study has ended.
    study.edit_problem(learn_from="../old/results/study/bb")
    assert study.trains() == 3 and "4 hints" in study.output


@pytest.mark.parametrize("keys", [{"folder": "old"}, {"learn_from": Path("old")}], ids=["its own log", "a folder"])
def test_a_tree_is_retuned_on_more_rows(keys, tmp_path, monkeypatch):
    from sklearn.datasets import load_digits
    from sklearn.tree import DecisionTreeClassifier

    monkeypatch.chdir(tmp_path)
    x, y = load_digits(return_X_y=True)

    def search(count, evaluations, **keys):
        def evaluate(parameters, seed):
            tree = DecisionTreeClassifier(random_state=0, **parameters).fit(x[:count], y[:count])
            return {"accuracy": tree.score(x[1200:], y[1200:]), "nodes": tree.tree_.node_count}

        parameters = [{"name": name, "low": 2, "high": 300, "type": "int"} for name in start]
        objectives = [{"name": "accuracy", "goal": "max", "tolerance": 0.05}, {"name": "nodes", "scale": "log"}]
        return tune(evaluate, parameters, objectives, start=start, evaluations=evaluations, **keys)

    start = {"max_leaf_nodes": 300, "min_samples_split": 2}
    old, new = search(500, 30, folder="old"), search(1200, 15, **keys)
    assert "hint" in set(new.trials["origin"]) and len(new.trials) <= 15
    assert new.pick.objectives["accuracy"] >= new.pick.baseline.objectives["accuracy"] - 0.05
    assert new.pick.baseline.objectives != old.pick.baseline.objectives
    assert new.pick.objectives["nodes"] < new.pick.baseline.objectives["nodes"] / 2
