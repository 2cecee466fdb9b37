"""From Python to something to look at: a figure, or the dashboard."""
