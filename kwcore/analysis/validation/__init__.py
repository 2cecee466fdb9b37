"""Folds, held-out values and metrics."""
