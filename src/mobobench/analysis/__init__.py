"""Scores and statistics, computed from result files alone."""
