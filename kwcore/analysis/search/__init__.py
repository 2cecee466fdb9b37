"""Trying many models on the same folds."""
