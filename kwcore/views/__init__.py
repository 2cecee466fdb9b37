"""A module for each thing that a reader sees: the results that it needs, its sentences and its charts."""
