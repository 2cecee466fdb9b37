"""What may mislead in a table, each with its remedy."""
