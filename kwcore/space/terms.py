"""Terms: products of features, held as rows of ascending column numbers. x0·x2² is (0, 2, 2)."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations_with_replacement, groupby, islice

import numpy as np

from kwcore.space.arrays import Floats, Ints

CONSTANT_NAME = "(constant)"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def count_terms(feature_count: int, degree: int) -> int:
    return math.comb(feature_count + degree - 1, degree) if degree else 1


def terms_between(start: int, stop: int, degree: int, limit: int) -> Iterator[Ints]:
    """Every term of this degree over columns `start` to `stop` − 1, at `limit` at a time."""
    if degree == 0:
        yield np.zeros((1, 0), dtype=np.int64)
    elif degree == 1:
        for first in range(start, stop, limit):
            yield np.arange(first, min(first + limit, stop))[:, None]
    else:
        terms = combinations_with_replacement(range(start, stop), degree)
        while len(flat := np.fromiter(chain.from_iterable(islice(terms, limit)), dtype=np.int64)):
            yield flat.reshape(-1, degree)


def multiplicity(factors: Sequence[Ints]) -> Floats:
    """μ = k! / Π p_j!, from one array of column numbers for each factor; the arrays may broadcast."""
    result = np.ones(())
    for place, factor in enumerate(factors):
        repeats = sum(
            (factor == earlier for earlier in factors[:place]), start=np.ones(factor.shape, np.int8)
        )
        result = result * (place + 1) / repeats
    return result


def term_name(features: Iterable[str]) -> str:
    """("age", "age", "bmi") is "age² × bmi"."""
    parts = []
    for name, run in groupby(features):
        power = len(list(run))
        parts.append(name if power == 1 else name + str(power).translate(_SUPERSCRIPTS))
    return " × ".join(parts) or CONSTANT_NAME
