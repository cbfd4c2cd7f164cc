"""Trainings that report step by step, and that may go on from a checkpoint."""
