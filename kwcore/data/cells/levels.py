"""The levels of a categorical column, from its distinct texts."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.data.cells.text import GAPS, cell_text, tidy
from kwcore.data.dataset import sorted_labels
from kwcore.space.arrays import Floats, Ints

_MAX_LETTER_PAIRS = 4
_FROM_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def categorical(texts: Sequence[str | None], codes: Ints) -> pd.Categorical:
    """Rows whose levels are `texts[codes]`. None is a gap, and equal texts are one level."""
    levels = sorted_labels(text for text in texts if text is not None)
    place = {level: position for position, level in enumerate(levels)}
    places = np.array([-1 if text is None else place[text] for text in texts], dtype=np.int64)
    narrow = places.astype(np.min_scalar_type(-len(levels) - 1))
    return pd.Categorical.from_codes(narrow[codes], pd.Index(levels, dtype="str"), validate=False)


def levels_of_numbers(values: Floats) -> pd.Categorical:
    distinct, codes = np.unique(values, return_inverse=True)
    return categorical([None if np.isnan(value) else cell_text(value + 0.0) for value in distinct], codes)


def clean_levels(texts: Sequence[str], counts: Ints) -> tuple[list[str | None], list[str]]:
    """Each text as its level or as a gap, and phrases that say what was changed."""
    tidied = [tidy(text) for text in texts]
    gaps = _gaps(set(tidied))
    rows: dict[str, int] = {}
    for text, count in zip(tidied, counts.tolist(), strict=True):
        if text not in gaps:
            rows[text] = rows.get(text, 0) + count
    usual: dict[str, str] = {}
    for text in sorted(rows, key=lambda text: -rows[text]):
        usual.setdefault(_folded(text), text)
    if _case_matters(rows, usual):
        usual = {}

    changes = [f"Read '{gap}' as a missing value" for gap in sorted(gaps - {""})]
    if len(usual or rows) < sum(text not in gaps for text in tidied):
        changes.append("Merged labels that differ only in letter case, spaces or a final stop")
    return [None if text in gaps else usual.get(_folded(text), text) for text in tidied], changes


def _folded(text: str) -> str:
    return (text if text.isascii() else text.translate(_FROM_FULL_WIDTH)).lower().removesuffix(".")


def _gaps(texts: set[str]) -> set[str]:
    gaps, words = texts & GAPS, texts - GAPS
    # North America beside EU and AS, or Namibia; a minus beside a plus.
    if len(words) >= 2 and words != {"OK", "NG"} and all(re.fullmatch("[A-Z]{2}", word) for word in words):
        gaps.discard("NA")
    if "+" in words:
        gaps -= {"-", "--", "---"}
    return gaps


def _case_matters(rows: dict[str, int], usual: dict[str, str]) -> bool:
    """Genotypes such as AA, Aa and aa, or an alphabet in both cases, are not slips of the hand."""
    if len(usual) == len(rows) or any(len(text) > 2 for text in rows):
        return False
    genotypes = len(usual) == 1 and all(text.lower() == text[0].lower() * 2 for text in rows)
    return genotypes or len(rows) - len(usual) > _MAX_LETTER_PAIRS
