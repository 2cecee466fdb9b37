"""Models, their training, and their expansion into named terms."""
