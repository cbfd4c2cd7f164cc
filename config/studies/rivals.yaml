# The slow rivals, on one problem of a sealed family each. It takes about five core-hours, half of them Ax's.
name: rivals
seeds: 3
budget: {initial: 10, steps: 25, batch: 4}
ask_again: true
baseline: occam
problems:
  - {use: nmt/zh-en, budget: {evaluations: 23, batch: 4}}
  - nasgraph/cora
  - yahpo/iaml_glmnet/1489
  - wfg/2
  - {use: engineering/penicillin, family: penicillin}
methods: [occam, smac, hebo, optuna-gp, ax]
