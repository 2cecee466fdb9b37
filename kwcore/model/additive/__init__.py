"""Curves and pairs: learning the additive kernel from a table, fitting it, and reading the fit."""
