"""Models from LIBSVM and scikit-learn."""
