"""Groups of rows in which the target stands out."""
