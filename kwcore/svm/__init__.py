"""The one adapter that touches LIBSVM: arrays in, arrays out."""
