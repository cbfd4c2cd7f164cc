"""A run is killed at random moments, and extended, narrowed and resumed in a random order."""

import json
import multiprocessing
import random
import time
from collections import Counter

import pandas as pd
import psutil
import pytest

from tests.processes import still_running
from tests.workflow.counted import PROBLEM, Counted, run_jobs

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["tests.workflow.counted", "mobobench.methods.occam"])
WORKERS = 3
# Its last act is to note that it has finished.
CODE = """
import json, random, time

def evaluate(parameters, seed):
    time.sleep(random.Random(parameters["x"]).uniform(0, 0.1))
    with open("calls", "a") as calls:
        calls.write(json.dumps([parameters["x"], time.time()]) + "\\n")
    return {"error": (parameters["x"] - 0.8) ** 2, "size": 1 + parameters["x"]}
"""
# A function that is killed between its last line and its return has not finished.
MOMENT = 0.02


def kill_after(folder, calls, seconds):
    """Returns when, or None if the run ended first."""
    (process := CONTEXT.Process(target=run_jobs, args=[folder.path])).start()
    while process.is_alive() and folder.calls < calls:
        time.sleep(0.002)
    process.join(seconds)
    if not process.is_alive():
        assert process.exitcode == 0
        return None
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    killed_at = time.time()
    process.join()
    assert not still_running(workers)
    return killed_at


@pytest.mark.parametrize("seed", range(4))
def test_no_finished_evaluation_is_lost_or_repeated(tmp_path, seed):
    rng, budget, kills = random.Random(seed), 25, []
    folder = Counted(tmp_path)
    (tmp_path / "train.py").write_text(CODE)
    for _ in range(8):
        budget += rng.choice([0, 0, 5])
        low, high = rng.choice([(0, 1), (0, 0.5), (0.3, 0.9), (0, 2)])
        folder.edit(budget={"evaluations": budget, **rng.choice([{}, {}, {"batch": 4}])})
        folder.edit_problem(parameters=[PROBLEM["parameters"][0] | {"low": low, "high": high}], workers=WORKERS)
        kills.append(kill_after(folder, folder.calls + rng.randrange(4), rng.uniform(0, 0.06)))
    folder.trains()
    kills = list(filter(None, kills))
    calls = [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]
    finished = Counter(x for x, when in calls if all(abs(when - kill) > MOMENT for kill in kills))
    results = folder.evaluations()["param_x"].tolist()
    assert len(kills) >= 4
    assert len(results) == len(set(results)) == budget
    assert set(finished) <= set(results) <= {x for x, _ in calls}
    assert max(finished.values()) == 1


RESUMING = """
import itertools, json, pathlib, random, sys, time

def evaluate(parameters, seed, folder, resume_from):
    x = parameters["x"]
    model = int((folder / str(resume_from)).read_text()) if resume_from else 0
    for epoch in itertools.count(resume_from + 1):
        with open("calls", "a") as calls:
            calls.write(json.dumps([folder.parent.name, folder.name, epoch]) + "\\n")
        time.sleep(0.02)
        model += 1
        (folder / str(epoch)).write_text(str(model))
        error = (x - 0.8) ** 2 + 0.1 / model + random.Random(f"{seed} {x}").gauss(0, 0.002)
        yield {"epoch": epoch, "error": error, "size": 1 + x + epoch / 100, "model": model}
"""


def test_a_kill_costs_a_training_or_a_measurement_only_the_epoch_under_way(tmp_path):
    folder, rng = Counted(tmp_path, evaluations=20, methods=[{"use": "sobol", "stop": "asha"}]), random.Random(0)
    (tmp_path / "train.py").write_text(RESUMING)
    folder.edit_problem(
        parameters=PROBLEM["parameters"][:1],
        objectives=[{"name": "error", "tolerance": 0.1}, "size"],
        start=[{"x": 0.9}],
        curve={"name": "epoch", "max": 8},
        workers=WORKERS,
    )
    kills = 0
    while kill_after(folder, folder.calls + rng.randrange(4, 10), rng.uniform(0, 0.02)):
        kills += 1
    trained = Counter(tuple(json.loads(line)) for line in (tmp_path / "calls").read_text().splitlines())
    steps = pd.read_parquet(folder.results / "reports/live.parquet")
    again = pd.read_parquet(folder.results / "problems/live/confirmations.parquet")
    assert kills >= 4 and len(again) and set(folder.evaluations()["status"]) == {"ok", "stopped"}
    assert len(trained) == len(steps) + again["curve_step"].sum()
    assert trained.total() - len(trained) <= kills * WORKERS
    for frame in (steps, again):
        assert frame["detail_model"].equals(frame["curve_step"])


def test_steps_count_though_no_time_is_left_to_go_on_from_them(tmp_path):
    folder = Counted(tmp_path, methods=["sobol"])
    (tmp_path / "train.py").write_text(RESUMING)
    folder.edit_problem(parameters=PROBLEM["parameters"][:1], curve={"name": "epoch", "max": 1000})
    assert kill_after(folder, 6, 0)
    folder.edit(budget={"evaluations": 12, "cost": 0.05})
    assert folder.trains() == 0
    (trial,) = folder.evaluations().itertuples()
    assert trial.status == "stopped" and trial.curve_step >= folder.calls - 1


@pytest.mark.parametrize("edited", ["helper.py", "data.txt"])
def test_the_first_training_does_not_go_on_from_the_checkpoint_of_another_program(tmp_path, edited):
    folder = Counted(tmp_path, evaluations=1, methods=["sobol"])
    code = RESUMING.replace("model += 1", "model += __import__('helper').GAIN * int(open('data.txt').read())")
    for name, text in {"train.py": code, "helper.py": "GAIN = 1", "data.txt": "1"}.items():
        (tmp_path / name).write_text(text)
    folder.edit_problem(parameters=PROBLEM["parameters"][:1], curve={"name": "epoch", "max": 40})
    assert kill_after(folder, 3, 0)
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace("1", "10"))
    folder.trains()
    assert folder.evaluations()["detail_model"].tolist() == [400]
