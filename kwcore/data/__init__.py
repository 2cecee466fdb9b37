"""Data sets: column roles, encoding, scaling and the samples."""
