"""Refusals of an explanation that would take too long, or whose numbers overflow."""

import numpy as np

from kwcore.errors import InputError
from kwcore.space.arrays import Floats

MAX_STEPS = 1e11


def require_work(what: str, work: float, remedy: str) -> None:
    if work > MAX_STEPS:
        raise InputError(f"{what} would take {work:.1e} steps, and the limit is {MAX_STEPS:.0e}; {remedy}.")


def require_finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InputError(
            "The model's values overflow on these rows; correct a mistyped number, or lower the degree."
        )
    return values
