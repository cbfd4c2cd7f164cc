"""Log each evaluation to MLflow: `python tracking.py`, and then `mlflow ui`."""

import mlflow
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import mobobench

x, y = load_breast_cancer(return_X_y=True)


def evaluate(parameters, seed):
    x_train, x_valid, y_train, y_valid = train_test_split(x, y, random_state=seed)
    model = RandomForestClassifier(**parameters, random_state=seed).fit(x_train, y_train)
    return {"accuracy": model.score(x_valid, y_valid), "nodes": sum(tree.tree_.node_count for tree in model)}


def log(evaluation):
    tags = {"origin": evaluation.origin, "status": evaluation.status, "seed": evaluation.seed}
    with mlflow.start_run(run_name=f"trial {evaluation.trial}", nested=True, tags=tags):
        mlflow.log_params(evaluation.parameters)
        mlflow.log_metrics(evaluation.values)


mlflow.set_tracking_uri("sqlite:///mlflow.db")
with mlflow.start_run(run_name="forest"):
    result = mobobench.tune(
        evaluate,
        parameters=[{"name": "n_estimators", "low": 2, "high": 50, "type": "int", "scale": "log"}],
        objectives=[{"name": "accuracy", "goal": "max", "tolerance": 0.02}, {"name": "nodes", "scale": "log"}],
        start=[{"n_estimators": 50}],
        evaluations=30,
        folder="forest",
        callbacks=[log],
    )
    mlflow.log_params(result.pick.parameters)
    mlflow.set_tag("verdict", result.pick.verdict)
print(result)
