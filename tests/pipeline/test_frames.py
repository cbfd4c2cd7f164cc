from mobobench.pipeline.frames import evaluation_frame
from mobobench.pipeline.runs import Run
from mobobench.provenance import environment
from mobobench.registry import PROBLEMS
from tests.tables import points_of, real


def test_a_rivals_repeats_use_budget_and_are_marked(tmp_path):
    case = real("nasbench201/cifar10")
    steps = case.run("optuna-nsga2", steps=10)
    run = Run.of(0, steps, environment(tmp_path), [])
    frame = evaluation_frame("rival", [run], PROBLEMS.parse("nasbench201/cifar10"), case.problem.space)
    assert len(frame) == 50
    assert frame["repeat"].sum() == 50 - len(set(map(tuple, points_of(steps)))) > 0
