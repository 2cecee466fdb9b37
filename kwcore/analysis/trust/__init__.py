"""Which results hold for the data, and not only for the model."""
