"""Stopping trainings early, and resuming them."""
