# Does snapping to the nearest row explain why random search found the best loss in Reis (2024)?
name: snapping
seeds: 10
budget: {initial: 10, steps: 25, batch: 4}
measures: [hv_regret, best_loss]
problems:
  - hpobench/segment
methods:
  - qei
  - qehvi
  - qnehvi
  - {name: qei-snap, use: qei, search: snap}
  - {name: qehvi-snap, use: qehvi, search: snap}
  - {name: qnehvi-snap, use: qnehvi, search: snap}
  - sobol
pairs:
  - [qei, qei-snap]
  - [qehvi, qehvi-snap]
  - [qnehvi, qnehvi-snap]
  - [qei-snap, sobol]
  - [qehvi-snap, sobol]
  - [qnehvi-snap, sobol]
