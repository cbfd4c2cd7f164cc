# Which method would have found the best trade-offs of this grid search soonest?
name: table
seeds: 8
budget: {initial: 4, steps: 8, batch: 2}
problems:
  - name: forest
    use: table
    path: cv_results.csv  # pandas.DataFrame(GridSearchCV(...).cv_results_) for a random forest on the digits data
    parameters:
      - {name: param_n_estimators, scale: log}
      - param_max_depth  # numbers, and blanks for no limit
      - param_max_features
    objectives:
      - {name: mean_test_score, goal: max}
      - {name: mean_fit_time, scale: log, unit: s}
    cost: mean_fit_time
methods: [random, occam]
