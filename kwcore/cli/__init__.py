"""The `kernel-weights` command."""
