"""Figures. Each is a function that yields `Drawing`s, and a line in `registry`."""
