"""The views of the Weights page."""
