"""The kinds of column, and the steps that prepare them for a fit."""
