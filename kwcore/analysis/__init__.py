"""Scores, pair effects, Shapley values, stability and sweeps."""
