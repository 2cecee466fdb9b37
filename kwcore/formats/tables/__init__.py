"""A reader for each format of data, and the guesses about a table's layout."""
