"""`occam` in a loop of your own, with no study file and no Snakemake."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from mobobench import Optimizer

x_train, x_valid, y_train, y_valid = train_test_split(*load_digits(return_X_y=True), random_state=0)


def evaluate(parameters: dict) -> dict:
    tree = DecisionTreeClassifier(**parameters, random_state=0).fit(x_train, y_train)
    return {"accuracy": tree.score(x_valid, y_valid), "nodes": tree.tree_.node_count}


optimizer = Optimizer(
    parameters=[
        {"name": "ccp_alpha", "low": 1e-4, "high": 0.1, "scale": "log"},
        {"name": "criterion", "choices": ["gini", "entropy"]},
    ],
    objectives=[{"name": "accuracy", "goal": "max", "limit": 0.7}, {"name": "nodes", "scale": "log"}],
    evaluations=30,
)
for _ in range(15):
    batch = optimizer.ask(2)
    optimizer.tell(batch, [evaluate(parameters) for parameters in batch])

for parameters, result in optimizer.front():
    print(result, parameters)
