"""Numbers as people write them: decimal commas, thousands separators, signs and units."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kwcore.data.cells.text import GAPS, Texts, as_mask, chunks_of, matches, may_hold
from kwcore.space.arrays import Floats, Mask

_CURRENCY = r"(?:US|R|A|C|HK|NZ)?\$|[€£¥₹₩₽円元]|EUR|USD|GBP|JPY|CHF|kr\.?|zł"
_UNIT = rf"%|‰|°[CF]?|{_CURRENCY}|[kmµμ]?g|[kcm]m|m[ls]|lbs?|k?Hz|kWh?|[KMG]B|(?:m|ft)2|sq\.? ?(?:ft|m)"
_PARTS = (
    rf"^(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?"
    r"(?P<digits>[-+]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)"
    rf"(?P<after> ?(?:{_UNIT})| [\pL°][\pL\d/]{{0,9}})?$"
)
_MAY_BE_DRESSED = rf"^[-+]? ?(?:{_CURRENCY})? ?[-+]?[.,]?\d"
_RESPELLINGS = (
    (r'^="(.*)"$', r"\1"),
    (r"^'([^']*)'?$", r"\1"),
    ("[−–]", "-"),
    ("’", "'"),
    (r"^([^\d(]*)\((.*\d.*)\)$", r"-\1\2"),
    (r"^([\d.,]*\d)-$", r"-\1"),
    (r"^([-+]?\d*\.\d+)[dD]([-+]\d+)$", r"\1e\2"),
)
_COMMON_GAPS = pa.array(sorted(GAPS))
_MARK_BIT = ord(".") ^ ord(",")  # the one bit in which they differ
_SAMPLED_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Numbers:
    """`values` is NaN where a text is no number. `changes` are phrases for the user."""

    values: Floats
    changes: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    other_mark: str = ""
    """The decimal mark of the whole column, if it is not the file's."""
    limits: Mask | None = None
    """Which texts were written as "<0.05" is."""


def plain_numbers(texts: Texts, decimal: str) -> Floats | None:
    """The quick way, for a column of nothing but plainly written numbers and gaps."""
    # A cast that fails is slow, so a few cells are tried first.
    if len(texts) > 1000 and plain_numbers(texts.slice(0, 100), decimal) is None:
        return None
    values, done, attempts = np.empty(len(texts)), 0, list(_ATTEMPTS)
    for chunk in chunks_of(texts):
        while (numbers := _cast(attempts[0](chunk), decimal)) is None:
            if not (attempts := attempts[1:]):
                return None
        values[done : done + len(chunk)] = numbers
        done += len(chunk)
    return values


def _without(chunk: Texts, gaps: Texts) -> Texts:
    """The same text with these cells null. Only the validity bitmap is new."""
    if chunk.offset or chunk.null_count:
        return pc.if_else(gaps, None, chunk)
    return pa.Array.from_buffers(chunk.type, len(chunk), [pc.invert(gaps).buffers()[1], *chunk.buffers()[1:]])


# Ways to ready a chunk for the cast, the cheapest first.
_ATTEMPTS: tuple[Callable[[Texts], Texts], ...] = (
    lambda chunk: chunk,
    lambda chunk: _without(chunk, pc.invert(pc.binary_length(chunk).cast(pa.bool_()))),
    lambda chunk: _without(chunk, pc.is_in(chunk, _COMMON_GAPS)),
    lambda chunk: _without(trimmed := pc.utf8_trim_whitespace(chunk), pc.is_in(trimmed, _COMMON_GAPS)),
)


def _cast(chunk: Texts, decimal: str) -> Floats | None:
    try:
        numbers = (chunk if decimal == "." else _with_marks_swapped(chunk)).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.asarray(numbers.to_numpy(zero_copy_only=False))


def _with_marks_swapped(chunk: Texts) -> Texts:
    """Commas for points and points for commas, on the bytes: many times quicker than by cell."""
    valid, offsets, data = chunk.buffers()
    codes = np.frombuffer(data or b"", np.uint8)
    swapped = pa.py_buffer(codes ^ ((codes | _MARK_BIT) == ord(".")).view(np.uint8) * _MARK_BIT)
    return pa.Array.from_buffers(chunk.type, len(chunk), [valid, offsets, swapped], offset=chunk.offset)


def parse_numbers(texts: Texts, decimal: str) -> Numbers:
    """Read trimmed texts with this decimal mark, or with the other where only that makes sense."""
    digits, units, negative = _split(texts)
    other = "," if decimal == "." else "."
    values, otherwise = _read_digits(digits, decimal), _read_digits(digits, other)
    only_otherwise = np.isnan(values) & ~np.isnan(otherwise)
    changes, other_mark = [], ""
    if only_otherwise.any() and np.any(np.isnan(otherwise) & ~np.isnan(values)):
        changes.append(f"Read '{other}' as a decimal mark")
        values = np.where(only_otherwise, otherwise, values)
    elif only_otherwise.any():
        values, other_mark, other = otherwise, other, decimal
    read = ~np.isnan(values)
    if np.any(read & matches(digits, "[' ]") | read & ~only_otherwise & matches(digits, f"[{other}]")):
        changes.append("Removed thousands separators")
    values = np.where(negative, -values, values)
    values[matches(texts, r"(?i)^\+?(inf|infinity|∞)$")] = np.inf
    values[matches(texts, r"(?i)^[-−](inf|infinity|∞)$")] = -np.inf
    found = sorted(set(pc.unique(units.filter(read)).to_pylist()) - {""})
    return Numbers(values, tuple(changes), tuple(found), other_mark)


def units_of(texts: Texts) -> NDArray[np.object_]:
    """The unit or currency beside each cell's number, or ""."""
    coded = pc.dictionary_encode(pa.concat_arrays(chunks_of(texts)).fill_null(""))
    units = _split(pc.utf8_trim_whitespace(coded.dictionary))[1]
    return np.asarray(np.array(units.to_pylist(), dtype=object)[coded.indices.to_numpy()])


def are_tick_lists(texts: Texts) -> bool:
    """Whether cells such as "1,3", "2" and "2,4" may list the answers ticked: small numbers that rise."""
    head = texts.slice(0, 1000)
    if not pc.any(pc.match_substring(head, ",")).as_py() or matches(head.slice(0, 20), r"\d{3}").any():
        return False
    cells = {cell.strip() for cell in pc.unique(head).drop_null().to_pylist()} - GAPS
    if not all(re.fullmatch(r"[12]?\d(, ?[12]?\d)*", cell) and cell[0] != "0" for cell in cells):
        return False
    lists = [[int(tick) for tick in cell.split(",")] for cell in cells if "," in cell]
    if any(ticks != sorted(set(ticks)) for ticks in lists):
        return False
    # Answers are numbered from 1 with few left out; and halves, as in 1,5 and 2,5, all end alike.
    answers = {int(tick) for cell in cells for tick in cell.split(",")}
    return len({ticks[-1] for ticks in lists}) > 1 and max(answers) < 2 * len(answers)


def _split(texts: Texts) -> tuple[Texts, Texts, np.ndarray]:
    """Each text's digits, its unit or currency, and whether a minus stands before them."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring_regex(texts, "(m|ft)²", r"\12")
        texts = pc.utf8_normalize(pc.replace_substring_regex(texts, "[²³¹]", "^"), "NFKC")
    if matches(texts, r"[='−–’(dD]|-$").any():
        for pattern, replacement in _RESPELLINGS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    if matches(texts, r"\d ?[kcm]m$").any():  # elsewhere, 1.2m may be millions
        texts = pc.replace_substring_regex(texts, r"(\d)m$", r"\1 m")
    # Capturing is slow, and so is compiling its pattern, so only the cells that need it go that way.
    dressed = ~matches(texts, r"^[-+]?[\d.,' ]*(?:[eE][-+]?\d+)?$") & matches(texts, _MAY_BE_DRESSED)
    negative, blank = np.zeros(len(texts), dtype=bool), pa.repeat("", len(texts))
    if not dressed.any():
        return texts, blank, negative
    parts = pc.extract_regex(texts.filter(dressed), _PARTS)
    sign, before, digits, after = (part.fill_null("") for part in parts.flatten())
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, ""))
    negative[dressed] = as_mask(pc.equal(sign, "-"))
    where = pa.array(dressed)
    return pc.replace_with_mask(texts, where, digits), pc.replace_with_mask(blank, where, units), negative


def _number_pattern(decimal: str) -> str:
    group = "[,' ]" if decimal == "." else "[.' ]"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{indian})"
    return rf"^[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


def _read_digits(digits: Texts, decimal: str) -> Floats:
    plain = pc.if_else(pc.match_substring_regex(digits, _number_pattern(decimal)), digits, None)
    for mark in ",.' ".replace(decimal, ""):
        plain = pc.replace_substring(plain, mark, "")
    return np.array(pc.replace_substring(plain, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False))


def decimal_evidence(columns: Sequence[Texts], thorough: bool = False) -> tuple[str | None, str]:
    """The mark that more cells need, and a cell such as 1,234 that suits both.

    From the first rows; if those settle nothing and it is to be `thorough`, from every row.
    """
    rows = max(20, _SAMPLED_CELLS // max(len(columns), 1))
    columns = [column for column in columns if not are_tick_lists(column)]
    mark, unclear = _evidence([column.slice(0, rows) for column in columns[:3000]])
    if thorough and mark is None:
        return _evidence([column for column in columns if may_hold(column, b".,")])
    return mark, unclear


def _evidence(columns: Sequence[Texts]) -> tuple[str | None, str]:
    if not columns:
        return None, ""
    distinct = [pc.unique(column).drop_null() for column in columns]
    texts = pc.utf8_trim_whitespace(pa.concat_arrays(distinct))
    digits = _split(texts)[0]
    point, comma = matches(digits, _number_pattern(".")), matches(digits, _number_pattern(","))
    # A column of words or addresses has no say.
    owner = np.repeat(np.arange(len(distinct)), [len(column) for column in distinct])
    counted = (point | comma).astype(int) - (~(point | comma) & ~as_mask(pc.is_in(texts, _COMMON_GAPS)))
    heard = (np.bincount(owner, counted, len(distinct)) > 0)[owner]
    unclear = digits.filter(heard & point & comma & matches(digits, "[.,]"))
    points, commas = np.sum(heard & point & ~comma), np.sum(heard & comma & ~point)
    mark = None if points == commas == 0 else "," if commas > points else "."
    return mark, unclear[0].as_py() if len(unclear) else ""
