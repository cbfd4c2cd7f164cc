"""`Optimizer.ask(fixed=...)`."""

import pickle

import numpy as np
import pytest

from mobobench import Optimizer
from mobobench.core.errors import InputError
from tests.methods.names import OURS, installed

DEVICE = {"name": "device", "choices": ["cpu", "gpu", "tpu"]}
X, Y, Z = ({"name": name, "low": 0, "high": 1} for name in "xyz")
CORES = {"name": "cores", "low": 1, "high": 4, "type": "int", "when": {"device": "cpu"}}
MEMORY = {"name": "memory", "choices": [8, 16], "when": {"device": ["gpu", "tpu"]}}


def answer(optimizer, batch, loss=lambda configuration: len(str(configuration))):
    optimizer.tell(batch, [{"loss": loss(configuration)} for configuration in batch])
    return batch


@pytest.mark.parametrize("method", [*OURS, pytest.param({"use": "qehvi", "search": "snap"}, marks=pytest.mark.slow)])
def test_each_of_our_methods_holds_them_in_the_design_and_after_it(method):
    optimizer = Optimizer([DEVICE, X, Y], ["a", "b"], method, initial=4, cost="b")
    for fixed in ({"device": "gpu"}, {"x": 1 / 3}, {"device": "tpu", "y": 0.5}):
        batch = optimizer.ask(2, fixed=fixed)
        assert [configuration | fixed for configuration in batch] == batch
        optimizer.tell(batch, [{"a": (c["x"] - 0.3) ** 2, "b": 1 + c["y"]} for c in batch])
    assert [trial.origin for trial in optimizer.trials()] == ["design"] * 4 + ["method"] * 2


def test_a_rival_says_that_it_cannot_and_goes_on():
    optimizer = Optimizer([DEVICE, X], ["loss"], installed("optuna-tpe"))
    with pytest.raises(InputError, match="fixed: optuna-tpe proposes all parameters itself"):
        optimizer.ask(fixed={"device": "cpu"})
    assert len(optimizer.ask(2, fixed={})) == len(optimizer.trials()) == 2


def test_a_slice_that_cannot_win_is_still_searched_for_its_own_best():
    def loss(configuration):
        return (configuration["x"] - 0.3) ** 2 + (configuration["y"] - 0.6) ** 2 + (configuration["device"] == "cpu")

    optimizer = Optimizer([DEVICE, X, Y], ["loss"], evaluations=30)
    for _ in range(15):
        answer(optimizer, optimizer.ask(fixed={"device": "gpu"}) + optimizer.ask(fixed={"device": "cpu"}), loss)
    assert min(loss(trial.configuration) for trial in optimizer.trials()[1::2]) < 1.0005


def test_the_model_learns_from_other_slices():
    """The best y is x, and no x comes twice."""
    optimizer, rng = Optimizer([X, Y], ["loss"], evaluations=30), np.random.default_rng(0)
    for x in rng.random(25):
        answer(optimizer, optimizer.ask(fixed={"x": x}), lambda c: (c["x"] - c["y"]) ** 2)
    assert len({trial.configuration["y"] for trial in optimizer.trials()[:10]}) == 10
    for x in (0.2, 0.5, 0.8):
        assert optimizer.ask(fixed={"x": x})[0]["y"] == pytest.approx(x, abs=0.1)


@pytest.mark.parametrize("method", ["occam", "random"])
@pytest.mark.parametrize("others", [[], [X | {"when": {"device": "gpu"}}]])
def test_a_finite_slice_runs_out_and_the_rest_goes_on(method, others):
    optimizer = Optimizer([DEVICE, CORES, MEMORY, *others], ["loss"], method, initial=2, require="cores != 3")
    first = answer(optimizer, optimizer.ask(2, fixed={"device": "cpu"}))
    pending = optimizer.ask(5, fixed={"device": "cpu"})
    assert sorted(configuration["cores"] for configuration in first + pending) == [1, 2, 4]
    assert optimizer.ask(fixed={"device": "cpu"}) == optimizer.ask(fixed={"cores": 4}) == []
    assert [configuration["memory"] for configuration in optimizer.ask(2, fixed={"memory": 16})] == [16, 16]
    assert len(optimizer.ask(5)) == (5 if others else 2)


@pytest.mark.parametrize("rule", ["x + y + z == 1", "x + y + z <= 1"])
def test_a_held_share_leaves_the_rest_to_the_others(rule):
    optimizer = Optimizer([X, Y, Z], ["loss"], initial=4, require=rule)
    for x in (0.3, 1 / 3, 0.98, np.float32(0.1)):
        for configuration in answer(optimizer, optimizer.ask(2, fixed={"x": x}), lambda c: -c["y"] - 2 * c["z"]):
            assert configuration["x"] == x
            assert ("==" in rule) - 1e-15 <= sum(configuration.values()) <= 1 + 1e-15
    assert [trial.origin for trial in optimizer.trials()] == ["design"] * 4 + ["method"] * 4
    assert optimizer.ask(3, fixed={"x": 0.7, "y": 0.3}) == [{"x": 0.7, "y": 0.3, "z": 0.0}]
    assert optimizer.ask(3, fixed={"x": 0.7, "y": 0.3}) == []


def test_the_start_and_reopened_trials_wait_for_an_ask_that_they_fit(tmp_path):
    start, log = {"device": "gpu", "x": 0.5}, tmp_path / "log"
    optimizer = Optimizer([DEVICE, X], ["loss"], start=start, initial=3, storage=log)
    answer(optimizer, optimizer.ask(3, fixed={"device": "cpu"}))
    lost = optimizer.ask(2, fixed={"device": "tpu"})
    assert [trial.origin for trial in optimizer.trials()] == ["design"] * 3 + ["method"] * 2
    reopened = Optimizer([DEVICE, X], ["loss"], start=start, initial=3, storage=log)
    assert reopened.ask(fixed={"device": "gpu"}) == [start]
    assert reopened.ask(fixed={"device": "cpu"})[0]["device"] == "cpu"
    assert reopened.ask(fixed={"device": "tpu"}) + reopened.ask() == lost
    answer(reopened, [start])
    assert pickle.loads(pickle.dumps(reopened)).ask(2, fixed={"device": "gpu"})[1]["device"] == "gpu"


def test_trainings_in_a_slice_are_stopped_early():
    optimizer = Optimizer(
        [DEVICE, X], ["loss", "seconds"], initial=4, cost="seconds", curve={"name": "epoch", "max": 20}
    )
    for device in ["cpu", "gpu"] * 6:
        (configuration,) = optimizer.ask(fixed={"device": device})
        assert configuration["device"] == device
        for epoch in range(1, 21):
            result = {"epoch": epoch, "loss": configuration["x"] + 1 / epoch, "seconds": epoch}
            if optimizer.should_stop(configuration, result):
                break
    assert ("method", "stopped") in {(trial.origin, trial.state) for trial in optimizer.trials()}


@pytest.mark.parametrize(
    ("fixed", "expected"),
    [
        ({"devise": "cpu"}, "fixed: unknown parameter 'devise'. Did you mean 'device'"),
        ({"device": "npu"}, "fixed: 'device' takes one of .* not 'npu'"),
        ({"x": 1.5}, "fixed: 'x' takes a number from 0 to 1, not 1.5"),
        ({"x": float("nan")}, "fixed: 'x' takes a number"),
        ({"device": "gpu", "cores": 2}, "fixed: 'cores' is inactive while 'device' is 'gpu'"),
        ({"memory": 8, "cores": 2}, "fixed: 'memory' is inactive while 'device' is 'cpu'"),
        (
            {"x": 0.7, "y": 0.4},
            r"fixed: no configuration with {'x': 0.7, 'y': 0.4} meets the rule 'x \+ y \+ z == 1'\.$",
        ),
        (["device"], "fixed takes a dict"),
    ],
)
def test_what_the_space_lacks_gets_one_message_and_changes_nothing(fixed, expected):
    optimizer, other = (Optimizer([DEVICE, CORES, MEMORY, X, Y, Z], ["loss"], require="x + y + z == 1") for _ in "12")
    with pytest.raises(InputError, match=expected):
        optimizer.ask(fixed=fixed)
    assert optimizer.ask(2) == other.ask(2)
