"""The optimizers that a study can name."""
