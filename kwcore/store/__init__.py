"""Runs, and keeping them on disk."""
