"""`OccamSearchCV`: the tuner behind the interface of scikit-learn's searches."""
