import subprocess
import sys

import numpy as np
import pytest

from mobobench.bundled import ROOT
from mobobench.errors import InputError
from mobobench.registry import METHODS
from mobobench.task import Budget
from tests.tables import made_up, points_of


@pytest.mark.parametrize(("use", "categorical"), [("qei", False), ("qehvi", True), ("qnehvi", False)])
def test_snapped_search_proposes_rows_and_follows_its_seed(use, categorical):
    case, method = made_up(categorical, levels=(3, 3, 2)), {"use": use, "search": "snap"}
    first, again = (points_of(case.run(method, initial=5, steps=1, batch=2)) for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert (case.problem.space.locate(first) >= 0).sum() == 7


def test_snapped_search_may_repeat_a_row():
    points = points_of(made_up(levels=(3, 2, 2)).run({"use": "qei", "search": "snap"}, initial=10, steps=2, batch=1))
    assert len(np.unique(points, axis=0)) < len(points)


def test_only_snapped_search_refuses_a_large_batch():
    case = made_up()
    with pytest.raises(InputError, match="up to 6, not 16"):
        METHODS.parse({"use": "qehvi", "search": "snap"}).check(case.objectives, Budget(batch=16))
    for method in ("qei", "qehvi", "qnehvi", "ehvi"):
        steps = case.run(method, steps=1, batch=16)
        assert (len(np.unique(points_of(steps), axis=0)), steps[1].fallbacks) == (26, 0)


def test_exact_search_imports_no_torch():
    script = (
        "import sys; from tests.tables import made_up\n"
        "for method in ('ehvi', 'qei', 'qehvi', 'qnehvi'): made_up().run(method, steps=1)\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
