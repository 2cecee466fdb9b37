"""Kernels, terms, the map phi and the summation, on bare arrays."""
