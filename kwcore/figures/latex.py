"""A kernel and its map, written out with the current values."""

import numpy as np

from kwcore.space.kernels import Kernel
from kwcore.space.terms import terms_between
from kwcore.space.weights import map_factors

_MAX_ENTRIES = 10
_ENTRIES_A_LINE = 4


def kernel_formula(kernel: Kernel) -> str:
    offset = f" {'+' if kernel.offset > 0 else '-'} {_number(abs(kernel.offset))}" if kernel.offset else ""
    gamma = _number(kernel.gamma_value)
    return "K(x, y) = " + kernel.latex.format(gamma=gamma, coef0=offset, degree=kernel.last_degree)


def map_formula(kernel: Kernel, feature_count: int) -> str:
    """φ for the first two features; the others follow the same pattern."""
    series = kernel.series(kernel.last_degree or 3)
    entries = []
    for degree in np.flatnonzero(series).tolist():
        terms = next(
            terms_between(0, min(feature_count, 2), degree, degree + 1), np.zeros((0, degree), np.int64)
        )
        factors = map_factors(series[degree], terms)
        entries += [_entry(factor, term) for factor, term in zip(factors, terms.tolist(), strict=True)]
    if feature_count > 2 or kernel.last_degree is None or len(entries) > _MAX_ENTRIES:
        entries = [*entries[:_MAX_ENTRIES], r"\ldots"]
    lines = [
        r",\ \ ".join(entries[at : at + _ENTRIES_A_LINE]) for at in range(0, len(entries), _ENTRIES_A_LINE)
    ]
    envelope = rf"e^{{-{_number(kernel.gamma_value)}\lVert x\rVert^2}}" if kernel.is_radial else ""
    body = r", \\ &".join(lines)
    return rf"\begin{{aligned}}\varphi(x) = {envelope}\big[\,&{body}\,\big]\end{{aligned}}"


def _entry(factor: float, term: list[int]) -> str:
    powers = [(j + 1, term.count(j)) for j in sorted(set(term))]
    product = "".join(f"x_{j}" + (f"^{{{power}}}" if power > 1 else "") for j, power in powers)
    return product if product and _number(factor) == "1" else rf"{_number(factor)}\,{product}"


def _number(value: float) -> str:
    digits, _, power = f"{value:.4g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits
