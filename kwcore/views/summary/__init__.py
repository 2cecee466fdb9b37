"""The summary for a meeting, which slides and reports open with."""
