"""LIBSVM's sparse text: a label, then `index:value` pairs, on each line."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from kwcore.data.cells.raw_table import RawColumn, RawTable
from kwcore.data.cells.text import cell_text
from kwcore.data.dataset import SparseRows
from kwcore.errors import InputError
from kwcore.formats.limits import MAX_SPARSE_COLUMNS, check_shape
from kwcore.space.arrays import Floats, Ints, Matrix, Sparse

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_LINE_START = re.compile(
    r"(?:([^\s:]+(?:, [^\s:]+)*)\s+)?(?:(?:qid|cost|sid):\S+\s+)*\d+:\s*[^\s:;|,]+(,\d+)?(?!\S)"
)
_CLOCK_TIME = re.compile(r"(?<!\S)\d{1,3}:[0-5]\d(?![\d.])")
_LARGEST_INDEX = 2**63 - 1


def is_libsvm_data(text: str) -> bool:
    """Whether the first lines are labels and pairs. A line may be a bare label: a row of zeros."""
    head = (line.partition("#")[0].strip()[:300] for line in text.split("\n", 2000)[:2000])
    lines = list(islice(filter(None, head), 200))
    longer = [line for line in lines if ":" in line or len(line.split()) > 1]
    paired = [line for line in longer if _is_label_and_pairs(line)]
    if not paired or 2 * len(paired) < len(longer):
        return False
    # In a table, clock times and durations look like pairs. But they stand under a header.
    has_header = ":" not in lines[0] and not re.fullmatch(_NUMBER, lines[0])
    return not (has_header and all(_CLOCK_TIME.search(line) for line in paired))


def _is_label_and_pairs(line: str) -> bool:
    start = _LINE_START.match(line)
    if not start or re.search(r"\d[-/]\d", start[1] or ""):
        return False
    rest = re.sub(r":\s+", ":", line).split()[1:]
    return 2 * sum(":" in word for word in rest) >= len(rest)


def read_libsvm_data(text: str, name: str) -> tuple[RawTable, SparseRows]:
    """A table that holds only the labels, and the features."""
    check_shape(name, text.count("\n"))
    rows = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    notes = []
    if "#" in text:
        rows = pc.replace_substring_regex(rows, "#.*", "")
    if any(field in text for field in ("qid:", "sid:", "cost:")):
        rows = pc.replace_substring_regex(rows, r"\s(qid|cost|sid):\S+", "")
        notes.append("The qid, sid and cost fields are not features, and are left out.")
    rows = pc.utf8_trim_whitespace(rows)
    lines = np.flatnonzero(pc.binary_length(rows).to_numpy()) + 1
    rows = rows.take(lines - 1)

    # A first word with a colon is a pair: that line has no label.
    labels = pc.extract_regex(rows, r"^(?P<label>(?:[^\s:]+(?:, [^\s:]+)*(?:\s|$))?)").field("label")
    labels = pc.utf8_trim_whitespace(labels)
    several = pc.index(pc.match_substring(labels, ","), True).as_py()
    if several >= 0:
        raise InputError(
            f"{name}, line {lines[several]}: '{labels[several].as_py()[:40]}' is several labels, and "
            "multi-label data cannot be used. Keep one label a row, with a point for any decimals."
        )
    pairs = pc.replace_substring_regex(rows, r"^[^\s:]+(\s|$)", "", max_replacements=1)
    values, indices = parse_pairs(pairs, lines, name)
    column = RawColumn("label", labels.cast(pa.string()), header="label")
    table = RawTable(name, (column,), lines, notes=tuple(notes))
    return table, SparseRows(values, tuple(f"x{index}" for index in indices.tolist()))


def parse_pairs(
    texts: Sequence[str], lines: Sequence[int] | Ints, name: str, ascending: bool = False
) -> tuple[Sparse, Ints]:
    """Parse the `index:value` part of many lines; `lines` and the file's `name` are for messages.

    Gives a canonical float64 CSR array, with a row for each text and a column for each index that
    occurs, and those indices in ascending order. A blank text is a row of zeros.
    """
    rows = pc.utf8_trim_whitespace(pa.array(texts, pa.large_string()))
    if pc.any(pc.match_substring_regex(rows, r":\s")).as_py():
        rows = pc.replace_substring_regex(rows, r":\s+", ":")
    split = pc.utf8_split_whitespace(pc.if_else(pc.equal(rows, ""), None, rows))
    counts = pc.list_value_length(split).fill_null(0).to_numpy()
    words, starts = split.flatten(), np.concatenate([[0], np.cumsum(counts)])

    parsed = _cast_pairs(words)
    if parsed is None:
        position = bisect(range(len(words)), False, key=lambda last: _cast_pairs(words[: last + 1]) is None)
        row = int(np.searchsorted(starts, position, side="right")) - 1
        _refuse_pair(words[position].as_py(), f"{name}, line {lines[row]}")
    found, values = parsed
    columns, indices = pd.factorize(found, sort=True)
    if len(indices) > MAX_SPARSE_COLUMNS:
        raise InputError(
            f"{name} has {len(indices):,} different indices; the most that can be read is "
            f"{MAX_SPARSE_COLUMNS:,}. Keep fewer features."
        )
    matrix = sparse.csr_array((values, np.int32(columns), np.int32(starts)), (len(rows), len(indices)))
    if not matrix.has_canonical_format:
        row_of = np.repeat(np.arange(len(rows)), counts)
        if ascending and (falls := (np.diff(found) < 0) & (np.diff(row_of) == 0)).any():
            at = falls.argmax()
            raise InputError(
                f"{name}, line {lines[row_of[at]]}: index {found[at + 1]} comes after {found[at]}. "
                "Put each line's indices in ascending order."
            )
        matrix.sort_indices()
        for at in np.flatnonzero((np.diff(matrix.indices) == 0) & (np.diff(row_of) == 0))[:1]:
            raise InputError(
                f"{name}, line {lines[row_of[at]]}: index {indices[matrix.indices[at]]} occurs twice. "
                "Keep one value for it."
            )
        matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix, indices


def _cast_pairs(words: pa.Array) -> tuple[Ints, Floats] | None:
    halves = pc.split_pattern(words, ":")
    if np.any(pc.list_value_length(halves).to_numpy() != 2):
        return None
    index_texts = pc.list_element(halves, 0)
    if pc.all(pc.ascii_is_decimal(index_texts)).as_py() is False:
        return None
    try:
        indices = index_texts.cast(pa.int64()).to_numpy()
        values = np.array(pc.list_element(halves, 1).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return (indices, values) if np.isfinite(values).all() else None


def _refuse_pair(word: str, where: str) -> NoReturn:
    index, colon, value = word.partition(":")
    if not colon or not value:
        cause = "is not an index:value pair. Mend the line, or copy the file again if it was cut short"
    elif not (index.isascii() and index.isdigit()):
        cause = "has an index that is not a whole number from 0 up. Mend the index"
    elif len(index) > 30 or int(index) > _LARGEST_INDEX:
        cause = f"has an index above {_LARGEST_INDEX:,}. Number the features again"
    elif re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?", value):
        cause = "has a decimal comma. Write the numbers with a decimal point"
    elif re.fullmatch(rf"(?i)[+-]?(nan|inf|infinity)|{_NUMBER}", value):
        cause = "is not a finite number. Replace the value, or remove the line"
    else:
        cause = "has a value that is not a number. Mend the value"
    raise InputError(f"{where}: '{word[:40]}' {cause}.")


def write_libsvm_data(labels: Iterable[object], values: Matrix, indices: Sequence[int] | Ints) -> str:
    """A line for each row of `values`, whose columns have these indices. Zeros are left out."""
    order = np.argsort(indices)
    matrix = sparse.csr_array(values, dtype=np.float64)[:, order]
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    numbers = np.asarray(indices)[order][matrix.indices].tolist()
    pairs = [f"{index}:{_digits(value)}" for index, value in zip(numbers, matrix.data.tolist(), strict=True)]
    return "".join(
        " ".join([_digits(label), *pairs[start:end]]) + "\n"
        for label, start, end in zip(labels, matrix.indptr[:-1], matrix.indptr[1:], strict=True)
    )


def _digits(value: object) -> str:
    """The shortest text that reads back as the same number."""
    return cell_text(int(value) if isinstance(value, bool | np.bool_) else value)
