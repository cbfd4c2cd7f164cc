"""Functions and commands, in real processes."""

import json
import sys
import textwrap
from pathlib import Path

import numpy as np
import psutil
import pytest

from mobobench.errors import InputError
from mobobench.loop import optimize
from mobobench.registry import METHODS, PROBLEMS
from mobobench.task import Budget, Task
from tests.tables import points_of

X = [{"name": "x", "low": 0, "high": 20, "type": "int"}]
SHAKY = """
    import ctypes, json, os, subprocess, sys, time
    from helper import OFFSET

    def evaluate(parameters, seed):
        x = parameters["x"]
        print("Training", x)
        if x == 1: raise MemoryError("no room for /home/someone/data.csv")
        if x == 2: ctypes.string_at(0)
        if x == 3: os._exit(7)
        if x == 4:
            open("child", "w").write(str(subprocess.Popen(["sleep", "60"]).pid))
            time.sleep(60)
        return {5: {"loss": float("nan")}, 6: {"los": 1}, 7: 0.5, 8: {"loss": "low"}, 9: {"loss": -1}}.get(
            x, {"loss": x + OFFSET + seed}
        )

    if __name__ == "__main__":
        print(json.dumps(evaluate({"x": int(sys.argv[1])}, int(sys.argv[2]))))
"""
REASONS = ["no room for data.csv", "Segmentation fault", "status 7", "timed out after 1.5 s", "not a number"]
REASONS += ["'loss' is missing", "0.5", "'low', not a number", "log scale"]


@pytest.fixture
def spec_for(tmp_path):
    def spec_for(code, **settings):
        (tmp_path / "train.py").write_text(textwrap.dedent(code))
        (tmp_path / "helper.py").write_text("OFFSET = 100")
        defaults = {"use": "train.py:evaluate", "parameters": X, "objectives": [{"name": "loss", "scale": "log"}]}
        spec = PROBLEMS.parse(defaults | settings, tmp_path)
        spec.check_files()
        return spec

    return spec_for


def evaluate(spec, codes, seed=0):
    problem = spec.load(spec.folder)
    with problem.running(spec.folder / "journal.jsonl"):
        return problem.evaluate(np.array(codes, dtype=float)[:, None], seed)


def run(spec, method="sobol", **budget):
    problem = spec.load(spec.folder)
    with problem.running(spec.folder / "journal.jsonl"):
        task = Task(problem.space, spec.targets, Budget(**budget), 0)
        return optimize(problem, METHODS.parse(method), task, spec.start_points(problem.space))


@pytest.mark.parametrize("form", [{}, {"use": "command", "command": [sys.executable, "train.py", "{x}", "{seed}"]}])
def test_each_kind_of_failure_is_data_and_the_run_goes_on(spec_for, tmp_path, form):
    spec = spec_for(SHAKY, timeout=1.5, **form)
    first, *failed, last = evaluate(spec, range(11), seed=1000)
    assert (first.values, last.values) == ([1100], [1110])
    assert [(o.values, reason in o.reason) for o, reason in zip(failed, REASONS, strict=True)] == [(None, True)] * 9
    assert all(outcome.cost > 0 for outcome in failed)
    child = int((tmp_path / "child").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie"
    assert [path.name for path in spec.user_files()] == ["train.py", "helper.py"]


def test_values_reach_a_command_as_single_arguments_with_no_shell(spec_for, tmp_path):
    code = "import json, sys; json.dump(sys.argv[1:], open('seen', 'w')); print('{\"loss\": 1}')"
    text = "a b; touch $(pwd)/{seed}"
    command = [sys.executable, "train.py", "--text={x}", '{"json": 1}', {"seed": None}]
    evaluate(spec_for(code, use="command", command=command, parameters=[{"name": "x", "choices": [text]}]), [0])
    assert json.loads((tmp_path / "seen").read_text()) == [f"--text={text}", '{"json": 1}', "0"]


def test_workers_evaluate_at_once_and_keep_the_order(spec_for):
    code = """
        import pathlib, time
        def evaluate(parameters, seed):
            pathlib.Path(f"started-{parameters['x']}").touch()
            while len(list(pathlib.Path().glob("started-*"))) < 3:
                time.sleep(0.01)
            return {"loss": parameters["x"]}
    """
    assert [outcome.values for outcome in evaluate(spec_for(code, workers=3, timeout=30), [3, 1, 2])] == [[3], [1], [2]]


def test_measured_time_leaves_out_imports_and_caps_the_cost(spec_for):
    code = "import time\ntime.sleep(1)\ndef evaluate(parameters, seed):\n    time.sleep(0.05)\n    return {}"
    spec = spec_for(code, objectives=[{"name": "seconds", "measured": True}])
    outcomes = [outcome for step in run(spec, initial=2, batch=8, cost=0.22) for outcome in step.outcomes]
    assert all(0.05 <= outcome.values[0] == outcome.cost < 1 for outcome in outcomes)
    assert sum(outcome.cost for outcome in outcomes[:-1]) < 0.22 <= sum(outcome.cost for outcome in outcomes)
    assert spec.runs_alone


def test_start_leads_the_initial_design(spec_for):
    steps = run(spec_for(SHAKY, start=[{"x": 17}, {"x": 0}], timeout=0.5), initial=3, steps=1, batch=1)
    assert (points_of(steps)[:2, 0].tolist(), len(steps[0].points)) == ([17, 0], 3)


def test_a_design_that_fails_whole_stops_with_the_first_error_and_is_not_remembered(spec_for, tmp_path):
    spec = spec_for("def evaluate(parameters, seed):\n    return {'loss': float(open('data').read())}")
    with pytest.raises(InputError, match=r"All 3 .* FileNotFoundError.*train.py, line 2"):
        run(spec, initial=3)
    (tmp_path / "data").write_text("2")
    assert run(spec, initial=3, steps=1)[0].outcomes[0].values == [2]


def test_a_journal_with_a_cut_line_keeps_the_rest(spec_for, tmp_path):
    spec = spec_for("import random\ndef evaluate(parameters, seed):\n    return {'loss': 1 + random.random()}")
    before = evaluate(spec, [1, 2, 3])
    journal = tmp_path / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    after = evaluate(spec, [1, 2, 3])
    assert [a == b for a, b in zip(before, after, strict=True)] == [True, True, False]
    assert evaluate(spec, [1, 2, 3]) == after


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"use": "trian.py:evaluate"}, "Did you mean 'train.py'"),
        ({"use": "train.py:evalute"}, "Did you mean 'evaluate'"),
        ({"use": "train.py"}, "lacks the name"),
        ({"files": ["data.csv"]}, "no file 'data.csv'"),
        ({"files": ["."]}, "holds the study"),
        ({"parameters": [{"name": "x", "low": 2, "high": 1}]}, "low: 2 above high: 1"),
        ({"parameters": [{"name": "x", "low": 0, "high": 1, "scale": "log"}]}, "above zero"),
        ({"parameters": [{"name": "x", "low": 0}]}, "needs 'low' and 'high'"),
        ({"parameters": [{"name": "x", "choices": [1, 1.0]}]}, "twice"),
        ({"objectives": list("abcd")}, "at most 3"),
        ({"start": [{"x": 99}]}, "from 0 to 20, not 99"),
        ({"use": "command", "command": "python train.py {x}"}, "give a list"),
        ({"use": "command", "command": ["python", "train.py", "{xx}"]}, "Did you mean 'x'"),
        ({"use": "command", "command": ["python", "train.py"]}, "'x' is not passed on"),
    ],
)
def test_bad_input_is_found_before_anything_runs(spec_for, settings, expected):
    with pytest.raises(ValueError, match=expected):
        spec_for(SHAKY, **settings)


def test_a_syntax_error_is_found_before_anything_runs(spec_for):
    with pytest.raises(InputError, match=r"train\.py, line 2"):
        spec_for("\ndef evaluate(:")


@pytest.mark.parametrize("threads", [1, 2])
def test_an_evaluation_gets_the_threads_that_its_job_asks_for(spec_for, threads):
    code = """
        import numpy, threadpoolctl

        def evaluate(parameters, seed):
            return {"loss": max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}
    """
    spec = spec_for(code, threads=threads)
    assert evaluate(spec, [0])[0].values == [min(spec.cores, psutil.cpu_count())]


def test_a_script_beside_a_study_in_the_working_directory_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.sh").write_text("#!/bin/sh\necho '{\"loss\": '$1'}'")
    Path("train.sh").chmod(0o755)
    settings = {"use": "command", "command": ["./train.sh", "{x}"], "parameters": X, "objectives": ["loss"]}
    (spec := PROBLEMS.parse(settings, Path())).prepare(tmp_path)
    assert evaluate(spec, [3])[0].values == [3]


def test_a_module_and_a_folder_of_data_are_the_users_files(spec_for, tmp_path):
    contents = {"kit/__main__.py": "import helper\nfrom . import net", "kit/net.py": "", "data/a/b.csv": ""}
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    spec = spec_for("", use="command", command=["python", "-m", "kit", "{x}"], files=["data"])
    assert set(spec.user_files()) == {tmp_path / name for name in [*contents, "helper.py"]}


def test_times_are_taken_again_when_the_machine_is_shared_differently(spec_for):
    def kinds(**settings):
        return len({spec_for(SHAKY, workers=workers, **settings).evaluation_settings() for workers in (1, 2)})

    assert (kinds(), kinds(alone=True), kinds(objectives=[{"name": "time", "measured": True}])) == (1, 2, 2)
