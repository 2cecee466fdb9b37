"""What may be said about a table, from its additive fit and whatever kernel the user has picked."""
