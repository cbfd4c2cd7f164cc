# Figure 3.2 of Reis (2024): the path of one run of each method over 80 steps.
name: dissertation-paths
seeds: 10
budget: {initial: 10, steps: 80, batch: 4}
problems:
  - hpobench/segment
methods:
  - {name: qei-100-0, use: qei, weights: [1, 0]}
  - {name: qei-70-30, use: qei, weights: [0.7, 0.3]}
  - {name: qei-50-50, use: qei, weights: [0.5, 0.5]}
  - qehvi
  - qnehvi
  - sobol
  - random
  - occam
