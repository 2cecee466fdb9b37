"""Rankings of terms, and the numbers of heatmaps."""
