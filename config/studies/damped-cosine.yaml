# The toy study of the SUCB paper (Liu et al.). Its length scale of 1 is a tenth of the range.
name: damped-cosine
seeds: 30
design: random
budget: {initial: 4, steps: 20, batch: 1}
problems: [damped-cosine]
methods:
  - {use: ei, xi: 0.1, hyperparameters: &fixed {lengthscale: 0.1, variance: 1, noise: 0.01}}
  - {use: ucb, kappa: 2.576, hyperparameters: *fixed}
