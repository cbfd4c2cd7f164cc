"""Evaluations that really run: in processes of their own, with a time limit and a journal."""
