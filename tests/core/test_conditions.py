"""Random nested spaces with rules, checked against a plain reading of their declarations."""

import itertools
import json
import random

import numpy as np
import pandas as pd
import pytest

from mobobench import Optimizer
from mobobench.bayes.surrogate.kernel import Kernel
from mobobench.core.errors import InputError
from mobobench.core.spaces.parameters import Parameter, describe, space_of
from mobobench.store.columns import configurations_in, parameter_frame
from tests.methods.names import OURS, SEARCHING, SLOW, installed

KINDS = [
    {"choices": ["a", "b", "c"]},
    {"choices": [1, 1.0, "sqrt", None]},
    {"choices": [[64], [64, 32], {"deep": [1, 2]}]},
    {"choices": [True, False, "True"]},
    {"low": 1, "high": 4, "type": "int"},
    {"low": 10, "high": 55, "type": "int", "step": 10},
    {"low": 0.1, "high": 0.5, "step": 0.1},
    {"low": 0.01, "high": 0.5, "scale": "log"},
    {"low": -1, "high": 1},
]


def values_of(parameter):
    if "choices" in parameter:
        return parameter["choices"]
    if parameter.get("type") == "int":
        return list(range(parameter["low"], parameter["high"] + 1, parameter.get("step", 1)))
    return [0.1, 0.2, 0.3, 0.4, 0.5] if "step" in parameter else None


def random_space(seed):
    """An odd seed gives a finite one. Children may be declared before their parents."""
    rng = random.Random(seed)
    kinds = KINDS[:7] if seed % 2 else KINDS
    parameters = [{"name": "n", "low": 1, "high": 30, "type": "int"}, {"name": "m", **KINDS[4]}]
    for place in range(5):
        parents = rng.sample([p for p in parameters[1:] if values_of(p)][-2:], 1)
        when = {p["name"]: rng.sample(values_of(p), 2) for p in parents + parameters[1:2] * (place == 4)}
        parameters.append({"name": f"p{place}", **rng.choice(kinds), "when": when})
    numeric = [p["name"] for p in parameters[2:] if "low" in p] or ["m"]
    rng.shuffle(parameters)
    return parameters, rng.choice(numeric)


def rules_for(name):
    return ["n * m <= 60", f"abs({name}) < 45 and {name} != 0.3"]


def is_among(value, values):
    return repr(value) in map(repr, values)


def is_active(parameter, configuration):
    wanted = parameter.get("when", {}).items()
    return all(name in configuration and is_among(configuration[name], values) for name, values in wanted)


def is_valid(configuration, parameters, ruled):
    for p in parameters:
        if (p["name"] in configuration) != is_active(p, configuration):
            return False
        if p["name"] in configuration:
            value, values = configuration[p["name"]], values_of(p)
            if not (is_among(value, values) if values else p["low"] <= value <= p["high"] and type(value) is float):
                return False
    value = configuration.get(ruled, 0)
    return configuration["n"] * configuration["m"] <= 60 and abs(value) < 45 and value != 0.3


@pytest.mark.parametrize(("method", "seed"), [(m, seed) for m in SEARCHING for seed in range(1 if m in SLOW else 4)])
def test_each_proposal_is_valid_active_and_new_and_survives_the_files(method, seed, tmp_path):
    seed += 4 * SEARCHING.index(method)
    parameters, ruled = random_space(seed)
    options = {"require": rules_for(ruled), "initial": 5, "cost": "b", "seed": seed, "storage": tmp_path / "log"}
    optimizer, asked = Optimizer(parameters, ["a", "b"], installed(method), **options), []
    for count in (5, 2, 1):
        asked += (batch := optimizer.ask(count))
        optimizer.tell(batch, [{"a": len(c) / c["n"], "b": c["n"] + len(str(c))} for c in batch])
    assert [c for c in asked if not is_valid(c, parameters, ruled)] == []
    assert len(set(map(repr, asked))) == 8
    assert method not in OURS or "fallback" not in [trial.origin for trial in optimizer.trials()]
    assert repr([t.configuration for t in Optimizer(parameters, ["a", "b"], **options).trials()]) == repr(asked)

    space = space_of([Parameter(**p) for p in parameters])
    frame, mixed = parameter_frame(space, asked)
    frame.to_parquet(tmp_path / "evaluations.parquet")
    stored = pd.read_parquet(tmp_path / "evaluations.parquet")
    assert repr(configurations_in(stored, space.names, json.loads(json.dumps(mixed)))) == repr(asked)
    assert stored.notna().sum(axis=1).tolist() == list(map(len, asked))


@pytest.mark.parametrize("seed", [1, 3, 5])
def test_a_listed_space_is_exactly_the_valid_configurations(seed):
    parameters, ruled = random_space(seed)
    absent = object()
    options = [[1, 30] if p["name"] == "n" else [*values_of(p), *[absent] * ("when" in p)] for p in parameters]
    everything = (
        {p["name"]: value for p, value in zip(parameters, values, strict=True) if value is not absent}
        for values in itertools.product(*options)
    )
    expected = sorted(repr(c) for c in everything if is_valid(c, parameters, ruled))
    space = space_of([Parameter(**p) for p in parameters], rules_for(ruled))
    assert sorted(repr(c) for c in space.configurations() if c["n"] in (1, 30)) == expected
    np.testing.assert_array_equal(space_of(describe(space), rules_for(ruled)).rows, space.rows)


MODEL = {"name": "model", "choices": ["tree", "net"]}
DEPTH = {"name": "depth", "low": 1, "high": 9, "type": "int", "when": {"model": "tree"}}
RATE = {"name": "rate", "low": 0, "high": 1}


def test_an_inactive_parameter_makes_no_other_configuration_and_adds_no_distance():
    space = space_of([Parameter(**p) for p in (MODEL, DEPTH, RATE)])
    np.testing.assert_array_equal(*(space.encode({"model": "net", "depth": depth, "rate": 0.5}) for depth in (2, 7)))
    kernel, nets = Kernel(space), np.array([space.encode({"model": "net", "rate": rate}) for rate in (0.1, 0.6)])
    covariances = [
        kernel.between(kernel.embed(nets), kernel.embed(nets), kernel.unpack(np.log([1, scale, 1, 1, 1])))
        for scale in (0.01, 100)
    ]
    np.testing.assert_allclose(*covariances)


@pytest.mark.parametrize(
    ("parameters", "require", "expected"),
    [
        ([MODEL | {"when": {"depth": 1}}, DEPTH], [], "cycle: model → depth → model"),
        ([MODEL | {"when": {"model": "net"}}], [], "cycle: model → model"),
        ([MODEL, DEPTH | {"when": {"modle": "tree"}}], [], "'depth': when: unknown parameter 'modle'. Did you mean"),
        ([MODEL, DEPTH | {"when": {"model": ["tree", "svm"]}}], [], "'depth': when: 'model' takes one of .* not 'svm'"),
        ([RATE, DEPTH | {"when": {"rate": 0.5}}], [], "'rate' is a range of floats"),
        ([RATE], ["1 < 2"], "'1 < 2': it names no parameter"),
        ([RATE], ["rat < 2"], "Did you mean 'rate'"),
        ([MODEL], ["model == tree"], "Text needs quotes"),
        ([RATE], ["open('x') and rate"], "may call only"),
        ([RATE], ["rate.real < 1"], "only arithmetic"),
        ([RATE], ["rate ^ 2 < 1"], r"\*\* for a power"),
        ([RATE], ["rate = 1"], "no expression"),
        ([RATE], ["-" * 300 + "rate < 1"], "limit of 200 operations"),
        ([RATE], ["-" * 3900 + "rate < 1"], "limit of 200 operations"),
        ([RATE], ["rate * 2"], "compares nothing"),
        ([MODEL], ["model < 3"], "cannot be evaluated for {'model': 'tree'}"),
        ([RATE], ["rate > 0.6", "rate < 0.5"], "no configuration meets 'rate < 0.5' together with the rules"),
        ([MODEL], ["model == 'svm'"], "no configuration meets"),
        ([RATE], ["rate > 9 ** 9 ** 9"], "nothing is left to try"),
        ([RATE | {"step": 2}], [], "more than its whole range"),
        ([RATE | {"low": -1e308, "high": 1e308}], [], "spans more than a float can hold"),
        ([{"name": "kind", "choices": [object()]}], [], "no plain value"),
    ],
)
def test_bad_input_gets_one_message_that_names_the_entry(parameters, require, expected):
    with pytest.raises(InputError, match=expected):
        Optimizer(parameters, ["error"], require=require)


def test_a_choice_keeps_the_type_that_it_was_given(tmp_path):
    choices = [*np.arange(2, 4), (8, 4), {0: 1, 1: 5.0}]
    arguments = [{"name": "x", "choices": choices}], ["error"]
    expected = ["(8, 4)", "2", "3", "{0: 1, 1: 5.0}"]
    for _ in range(2):  # The second time they come from the log.
        optimizer = Optimizer(*arguments, storage=tmp_path / "log")
        assert sorted(repr(c["x"]) for c in optimizer.ask(9)) == expected


def test_a_ranges_ends_are_exact_and_its_values_short():
    for low, high, scale in [(0.01, 0.5, "log"), (1e-7, 3e5, "log"), (-1 / 3, 700, "linear"), (1, 1.00001, "log")]:
        encoded = Parameter(name="x", low=low, high=high, scale=scale).encoded()
        first, *values, last = encoded.from_unit(np.linspace(0, 1, 1001)).tolist()
        assert (first, last, len(set(values))) == (low, high, 999)
        assert max(len(repr(value)) for value in values) <= 13


def test_a_range_with_few_floats_runs_out():
    optimizer = Optimizer([{"name": "x", "low": 1, "high": 1 + 4e-16}], ["error"])
    assert len(optimizer.ask(5)) in (2, 3)


@pytest.mark.parametrize(
    ("rule", "in_twentieths"),
    [
        ("a + b <= 0.15", lambda a, b: a + b <= 3),
        ("a + b > 0.15", lambda a, b: a + b > 3),
        ("a + b - 0.3 == 0", lambda a, b: a + b == 6),
        ("(a + b) % 0.1 == 0", lambda a, b: (a + b) % 2 == 0),
        ("floor(a / 0.05) in [3, 6]", lambda a, b: a in (3, 6)),
        ("a ** 2 + b ** 2 <= 0.01", lambda a, b: a**2 + b**2 <= 4),
        ("sum([a, b]) / 3 != 0.05", lambda a, b: a + b != 3),
    ],
)
def test_rounding_moves_no_point_across_the_boundary_of_a_rule(rule, in_twentieths):
    parameters = [{"name": name, "low": 0, "high": 0.5, "step": 0.05} for name in "ab"]
    offered = Optimizer(parameters, ["error"], "random", require=rule).ask(200)
    expected = {(a / 20, b / 20) for a in range(11) for b in range(11) if in_twentieths(a, b)}
    assert {(configuration["a"], configuration["b"]) for configuration in offered} == expected
