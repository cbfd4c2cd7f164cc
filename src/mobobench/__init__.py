"""Reproducible comparisons of multi-objective Bayesian optimizers."""
