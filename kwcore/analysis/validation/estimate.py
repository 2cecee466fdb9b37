"""How long a fit on a long table would take, from fits on small samples of it. It decides nothing."""

import math
import time

from kwcore.data.dataset import Dataset
from kwcore.model.fitting import FitCache, fit
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.kernels import Kernel

OFFERED_SAMPLE = 10_000
_TRIAL_ROWS = (1500, 4500)


def estimate_seconds(data: Dataset, kernel: Kernel, settings: Settings) -> float:
    """A rough figure: the time grows at least with the square of the rows, once kernels outgrow the cache."""
    examples = settings.examples(data)
    times = []
    for done, rows in enumerate(_TRIAL_ROWS):
        report(done, len(_TRIAL_ROWS), f"Timing a fit on {rows:,} rows")
        began = time.thread_time()
        fit(examples.sample(rows), kernel, settings, FitCache(matrix=False))  # as a long table is fitted
        times.append(max(time.thread_time() - began, 1e-4))
    power = min(max(math.log(times[1] / times[0], _TRIAL_ROWS[1] / _TRIAL_ROWS[0]), 2.0), 2.5)
    return float(times[1] * (len(examples) / _TRIAL_ROWS[1]) ** power)
