import numpy as np
import pytest

from mobobench.acquisition.improvement import ExpectedImprovement
from mobobench.registry import METHODS
from mobobench.search.batch import Batch
from mobobench.search.history import Visited
from mobobench.search.pool import table_pool
from mobobench.surrogate.transforms import standardize
from tests.tables import points_of, real, values_of


@pytest.mark.parametrize("use", ["hpobench/segment", "nasbench201/cifar10"])
def test_lazy_screening_picks_what_exact_scores_of_all_rows_would(use, rng):
    case = real(use)
    steps = case.run("random", steps=5)
    points, values = points_of(steps), values_of(steps)
    targets = standardize(np.column_stack([values[:, 0], np.log(values[:, 1])]))
    model = METHODS.parse("qehvi").new_model(case.task())
    model.update(points, targets, refit=True)
    fitted = model.gps
    visited = Visited(case.problem.space)
    visited.add(points)
    pool = table_pool(model.kernel, visited, 10**6, rng)
    model.sweep(pool.embedded)
    batch = Batch(4, pool, visited, rng)
    batch.fill(model, ExpectedImprovement(targets))

    model.gps, exact = fitted, ExpectedImprovement(targets)
    for point in batch.points:
        mean, sd = model.predict(point[None])
        assert exact.score(mean, sd) == pytest.approx(exact.judge(model, pool.points).max(), abs=1e-6)
        exact.add(point, mean[:, 0], sd[:, 0])
        model.believe(point)
