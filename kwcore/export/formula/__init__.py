"""A model written out as code that scores raw rows."""
