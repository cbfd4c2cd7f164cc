# The default study: the six methods of the dissertation (Reis 2024), on two of HPOBench's tables.
name: default
seeds: 5
budget: {initial: 10, steps: 25, batch: 4}
problems:
  - hpobench/segment
  - hpobench/australian
methods:
  - {name: qei-100-0, use: qei, weights: [1, 0]}
  - {name: qei-70-30, use: qei, weights: [0.7, 0.3]}
  - {name: qei-50-50, use: qei, weights: [0.5, 0.5]}
  - qehvi
  - qnehvi
  - sobol
