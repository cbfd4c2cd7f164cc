# Section V of the SUCB paper (Liu et al.), on the CPU. `ei` and `ucb` see the error alone.
name: sucb
seeds: 10
budget: {initial: 5, steps: 15, batch: 1}
seeds_per_job: 10
baseline: ei
measures: [hv_regret, best_error]
problems:
  # Error and latency hardly conflict here, so the pooled front is too short to serve as the scale.
  - {name: svm, use: live/svm, data: red-wine, bounds: {error: [0.2, 0.5], latency: [1, 30]}}
  - {name: cnn, use: live/cnn, data: red-wine, bounds: {error: [0.2, 0.5], latency: [0.03, 1]}}
methods:
  - {use: ei, kernel: rbf}
  - {use: ucb, kernel: rbf}
  - {use: sucb, kernel: rbf}
  - {use: qnehvi, kernel: rbf}
  # The paper's UCB explores eight times as much as its SUCB. These two swap the multipliers.
  - {name: ucb-matched, use: ucb, kernel: rbf, kappa: 0.316}
  - {name: sucb-matched, use: sucb, kernel: rbf, beta: 6.636}
  - {name: sucb-0.05, use: sucb, kernel: rbf, beta: 0.05}
  - {name: sucb-0.2, use: sucb, kernel: rbf, beta: 0.2}
