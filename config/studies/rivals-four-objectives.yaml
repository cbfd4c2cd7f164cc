# The sealed family that `rivals` leaves out, without Ax, which needs hours a run there.
# It takes about an hour and a half of CPU time.
name: rivals-four-objectives
seeds: 3
budget: {initial: 10, steps: 25, batch: 4}
ask_again: true
baseline: occam
problems:
  - {use: engineering/car-side-impact, family: car-side-impact}
methods: [occam, smac, hebo, optuna-gp]
