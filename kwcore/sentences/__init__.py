"""Results in plain words, with users' text marked."""
