"""Rules that leave little or no volume, checked against closed forms, brute force and rejection."""

import itertools
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mobobench import Optimizer
from mobobench.core.errors import InputError
from mobobench.core.spaces.parameters import Parameter, space_of, unlisted_space
from tests.methods.names import SEARCHING, SLOW, installed

RATE = {"name": "rate", "low": 0, "high": 1}


def shares(names, **keys):
    return [{"name": name, "low": 0, "high": 1, **keys} for name in names]


def xs(count):
    return [f"x{place}" for place in range(count)]


def drawn(parameters, rules, count=1000):
    space = space_of([Parameter(**p) for p in parameters], rules)
    points = space.sample(count, np.random.default_rng(1))
    assert space.is_thin
    assert len(points) == count  # None was rejected.
    assert all(rule.holds(space.decode(point)) for point in points[:30] for rule in space.rules)
    return pd.DataFrame(map(space.decode, points))


def run(optimizer, loss, count):
    for _ in range(count):
        batch = optimizer.ask()
        optimizer.tell(batch, [{"loss": loss(**configuration)} for configuration in batch])
    return pd.DataFrame(trial.configuration for trial in optimizer.trials())


@pytest.mark.parametrize(
    ("count", "rule", "marginal"),
    [
        (3, "x0 + x1 + x2 == 1", lambda place: stats.beta(1, 2)),
        (3, "x0 + x1 + x2 <= 1 and 1 - x0 <= sum([x1, x2])", lambda place: stats.beta(1, 2)),
        (3, "x0 + 2 * x1 + x2 / 0.25 == 1", lambda place: stats.beta(1, 2, scale=0.5**place)),
        (20, " + ".join(xs(20)) + " <= 1", lambda place: stats.beta(1, 20)),
        (10, " <= ".join(xs(10)), lambda place: stats.beta(place + 1, 10 - place)),
    ],
)
def test_draws_are_uniform_inside(count, rule, marginal):
    points = drawn(shares(xs(count)), [rule])
    assert max(stats.kstest(points[x], marginal(place).cdf).statistic for place, x in enumerate(points)) < 0.08


@pytest.mark.parametrize(
    ("parameters", "rules", "holds"),
    [
        (shares("ab"), ["0.99 <= a + b <= 1"], "0.99 <= a + b <= 1"),
        (shares("abc", low=1e-4, scale="log"), ["abs(a + b + c - 1) < 0.02"], "0.98 < a + b + c < 1.02"),
        (
            [*shares("ab", low=1, high=900, type="int", scale="log"), *shares("c", high=50)],
            ["300 < a + 3 * b - c <= 330", "a >= b"],
            "300 < a + 3 * b - c <= 330 and a >= b",
        ),
        (
            [{"name": name, "choices": [0.001, 0.01, 0.1, 0.3, 1]} for name in "abc"] + shares("d"),
            ["a > b >= c", "a + d <= 0.4"],
            "a > b >= c and a + d <= 0.4",
        ),
        (shares("abc", high=5000, type="int"), ["abs(2*a + 3*b - 5*c) <= 99"], "-99 <= 2*a + 3*b - 5*c <= 99"),
    ],
)
def test_draws_are_those_that_rejection_would_give(parameters, rules, holds):
    box = unlisted_space([Parameter(**p) for p in parameters])
    points = box.sample(300_000, np.random.default_rng(0))
    columns = {p.name: p.numbers(column) for p, column in zip(box.parameters, points.T, strict=True)}
    kept, ours = pd.DataFrame(columns).query(holds), drawn(parameters, rules)
    assert max(stats.ks_2samp(ours[name], kept[name]).statistic for name in ours) < 0.08


def test_whole_numbers_reach_every_sum_of_a_slab():
    points = drawn(shares("abc", high=5000, type="int"), ["9999 <= 2*a + 3*b + 5*c <= 10000"])
    assert (points @ [2, 3, 5]).value_counts().min() > 400
    assert set(points @ [2, 3, 5]) == {9999, 10_000}


def test_levels_with_no_moves_between_them_are_all_drawn_alike():
    levels = [8, 16, 32, 64, 128]
    points = drawn([RATE, *({"name": name, "choices": levels} for name in "abcd")], ["a + b + c + d == 256"], 4000)
    counts = Counter(map(tuple, points[list("abcd")].to_numpy().tolist()))
    assert set(counts) == {sizes for sizes in itertools.product(levels, repeat=4) if sum(sizes) == 256}
    assert min(counts.values()) > 0.7 * max(counts.values())


@pytest.mark.parametrize("seed", range(12))
def test_the_few_points_inside_a_large_grid_are_listed(seed):
    rng, grid = random.Random(seed), np.indices([61] * 3).reshape(3, -1).T - 10
    weights = [rng.choice([-3, -1, 1, 2]) for _ in range(3)]
    total = " + ".join(f"{weight} * {name}" for weight, name in zip(weights, "abc", strict=True))
    rules = [rng.choice([f"{total} == 0.5", f"0.4 < {total} < 0.55"]), "a - b > 0.05"]
    space = space_of([Parameter(**p) for p in shares("abc", low=-0.5, high=2.5, step=0.05)], rules)
    sums = grid @ weights
    inside = grid[((sums == 10) | (sums == 9) & ("<" in rules[0])) & (grid[:, 0] - grid[:, 1] > 1)]
    assert sorted(map(tuple, space.rows.tolist())) == sorted(map(tuple, (inside / 20).tolist()))


def test_the_design_is_uniform_on_listed_shares():
    optimizer = Optimizer(shares("abc", high=100, type="int"), ["loss"], require="a + b + c == 100", initial=200)
    design = pd.DataFrame(optimizer.ask(200))
    assert set(design.sum(axis=1)) == {100}
    assert (design == 0).any(axis=1).mean() < 0.12  # 300 of the 5,151 points lie on an edge.


def test_several_equations_hold_at_once_and_most_values_stay_short():
    rules = ["a + b + c + d + e == 1", "0.3 * a + b / 7 + 2.1 * c == 0.5", "a - b - d == 0"]
    a, b, c, d, e = drawn(shares("abcde"), rules[:2]).to_numpy().T
    np.testing.assert_allclose([a + b + c + d + e, 2 * (0.3 * a + b / 7 + 2.1 * c)], 1, rtol=1e-14)
    asked = pd.DataFrame(Optimizer(shares("abcde"), ["loss"], require=rules).ask(5))
    np.testing.assert_allclose(asked.a, asked.b + asked.d, atol=1e-15)
    plain = drawn(shares("abc"), ["a + b + c == 1"]).to_numpy()
    assert (plain == plain.round(6)).all()


@pytest.mark.parametrize(
    "rules",
    [
        ["kind != 'two' or a + b == 1", "a + b + c == 1"],
        ["a + b == 1 or kind in ['one', 'three']", "a + b + c == 1"],
    ],
)
def test_each_branch_meets_its_own_sum(rules):
    kind = {"name": "kind", "choices": ["one", "two", "three"]}
    parameters = [
        kind,
        *shares("a"),
        *shares("b", when={"kind": ["two", "three"]}),
        *shares("c", when={"kind": "three"}),
    ]
    assert drawn(parameters, rules).kind.value_counts().min() > 280
    optimizer = Optimizer(parameters, ["loss"], require=rules, evaluations=22)
    tried = run(optimizer, lambda kind, a, b=0, c=0: (a - 0.2) ** 2 + (b - 0.3) ** 2 + (c - 0.5) ** 2, 22)
    np.testing.assert_allclose(tried.query("kind != 'one'")[list("abc")].sum(axis=1), 1, rtol=1e-15)
    assert optimizer.front()[0][1]["loss"] < 0.005


def test_a_switch_chooses_the_sum_and_other_rules_still_hold():
    parameters = [{"name": "n", "choices": [2, 3]}, *shares("abc")]
    rules = ["(a + b == 1 if n == 2 else a + b + c == 1) and a * b > 0.2"]
    tried = run(Optimizer(parameters, ["loss"], require=rules, seed=1), lambda n, a, b, c: a - c, 14)
    assert set(tried.n) == {2, 3}
    assert (tried.a * tried.b > 0.2).all()
    np.testing.assert_allclose(tried.a + tried.b + tried.c * (tried.n == 3), 1, rtol=1e-15)


@pytest.mark.parametrize(("keys", "total"), [({}, 1), ({"high": 100, "type": "int"}, 100)])
def test_occam_finds_the_few_shares_of_use(keys, total):
    best = np.array([0.5, 0.3, 0.2, 0, 0, 0, 0, 0])

    def loss(**x):
        shares = np.array(list(x.values())) / total
        return np.square(shares - best).sum() + 0.2 * shares[3:].sum()

    optimizer = Optimizer(shares(xs(8), **keys), ["loss"], require=f"{' + '.join(xs(8))} == {total}", evaluations=35)
    np.testing.assert_allclose(run(optimizer, loss, 35).sum(axis=1), total, rtol=1e-15)
    assert optimizer.front()[0][1]["loss"] < 0.005  # One random point in a million has that.


@pytest.mark.parametrize("method", [pytest.param(m, marks=[pytest.mark.slow] * (m in SLOW)) for m in SEARCHING])
def test_each_method_proposes_its_own_points_inside(method):
    options = {"require": "a + b + c == 1", "initial": 5, "cost": "y"}
    optimizer = Optimizer(shares("abc"), ["x", "y"], installed(method), **options)
    for count in (5, 2):
        batch = optimizer.ask(count)
        optimizer.tell(batch, [{"x": (c["a"] - 0.3) ** 2, "y": 1 + c["b"]} for c in batch])
    assert [trial.origin for trial in optimizer.trials()] == ["design"] * 5 + ["method"] * 2
    np.testing.assert_allclose([sum(configuration.values()) for configuration in batch], 1, rtol=1e-15)


def test_the_nearest_point_is_the_projection():
    space = space_of([Parameter(**p) for p in shares("abcd")], ["a + b + c + d == 1"])
    nearest = space.nearest(space.features(np.array([[0.9, 0.6, 0.4, 0.1]]))[0])
    np.testing.assert_allclose(nearest, [0.6, 0.3, 0.1, 0], atol=1e-4)


def test_rounded_shares_are_inside_and_a_log_goes_on_as_an_unbroken_search(tmp_path):
    start = [dict.fromkeys("abc", 1 / 3), {"a": 0.166667, "b": 0.166667, "c": 0.666667}]
    arguments = shares("abc"), ["loss"]
    options = {"require": "a + b + c == 1", "start": start, "initial": 5}
    unbroken, stored = (Optimizer(*arguments, **options, storage=path) for path in (None, tmp_path / "log"))
    for optimizer in (unbroken, stored):
        asked = pd.DataFrame(optimizer.ask(4), dtype=np.float32)
        own = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 2), columns=list("abc"), dtype=np.float32)
        optimizer.tell(pd.concat([asked, own]), [{"loss": place} for place in range(6)])
    assert [trial.origin for trial in stored.trials()] == ["start"] * 2 + ["design"] * 2 + ["history"] * 2
    proposed = Optimizer(*arguments, **options, storage=tmp_path / "log").ask(3)
    assert proposed == unbroken.ask(3)
    np.testing.assert_allclose(pd.DataFrame(proposed).sum(axis=1), 1, rtol=1e-15)
    with pytest.raises(InputError, match=r"start: it breaks the rule 'a \+ b \+ c == 1'"):
        Optimizer(*arguments, **options | {"start": dict.fromkeys("abc", 0.333)})


def test_rules_that_leave_room_are_met_by_rejection():
    free = Optimizer(shares("abc"), ["loss"], "sobol").ask(60)
    inside = [configuration for configuration in free if sum(configuration.values()) <= 1]
    assert Optimizer(shares("abc"), ["loss"], "sobol", require="a + b + c <= 1").ask(len(inside)) == inside


@pytest.mark.parametrize(
    ("parameters", "rules", "expected"),
    [
        (shares("abc"), ["a + b + c == 100"], r"no configuration meets 'a \+ b \+ c == 100', so"),
        (
            shares("abc"),
            ["a + b + c == 1", "a + b >= 1.1", "c < 1"],
            r"no configuration meets 'a \+ b >= 1.1' together",
        ),
        (shares("ab"), ["a + b <= 1", "a + b > 1"], r"no configuration meets 'a \+ b > 1' together"),
        (shares("abc"), ["a < b < c", "c <= a"], "no configuration meets 'c <= a' together"),
        (shares(xs(9), step=0.03), [" + ".join(xs(9)) + " == 1"], "no configuration meets"),
        (shares("abc", high=10**6, type="int"), ["2*a + 4*b - 6*c == 1"], "no configuration meets"),
        (shares("abc"), ["a + b + c == 1", "a * b > 0.3"], r"random configurations meets 'a \* b > 0.3' together"),
        (
            [{"name": "mix", "choices": [0, 1]}, *shares("ab", when={"mix": 1})],
            ["a + b == 3"],
            "no configuration meets",
        ),
    ],
)
def test_rules_that_nothing_meets_get_one_message(parameters, rules, expected):
    with pytest.raises(InputError, match=expected):
        Optimizer(parameters, ["loss"], require=rules)
