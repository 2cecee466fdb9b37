"""Timing and reporting that the benchmarks share."""

import time


def best_time(work, repeats=3):
    """The shortest wall time of `work()`, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(name, value, at_least=None, at_most=None, detail=""):
    """Print one figure beside its target."""
    target = ""
    if at_least is not None:
        target = f"target ≥ {at_least:,}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"target ≤ {at_most:,}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{name:<72} {value:>10,.2f}  {target}  {detail}".rstrip(), flush=True)
