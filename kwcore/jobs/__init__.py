"""Places to run work: child processes that can be stopped, threads, or Dask."""
