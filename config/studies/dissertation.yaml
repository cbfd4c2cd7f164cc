# Table 3.3 and Figures 3.1 and 3.3 of Reis (2024). The dissertation's "Random" is `sobol`.
name: dissertation
seeds: 100
budget: {initial: 10, steps: 25, batch: 4}
measures: [hv_regret, best_loss, search_cost]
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
