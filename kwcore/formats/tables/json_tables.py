"""JSON and JSON Lines, in the shapes that pandas, databases and web services write."""

import json
import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any

import pandas as pd

from kwcore.errors import InputError
from kwcore.formats.limits import check_filled, check_shape

# Comment lines, and the fence of code copied from Markdown.
_REMARK = re.compile(r"(?m)^[ \t]*(//|#|```).*")
_LONG_CODE = re.compile(r"(?<![\d.])\d{16}")


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*(\[|\]\s*$)', _REMARK.sub("", text[:5000])))


def json_frame(text: str, name: str) -> pd.DataFrame:
    """A field inside another is named `outer.inner`."""
    try:
        documents = _documents(_REMARK.sub("", text))
        frame = _frame(documents[0] if len(documents) == 1 else documents, name)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Mend it, or save it again."
        ) from None
    except (ValueError, TypeError, RecursionError):
        frame = None
    if frame is None:
        raise InputError(f"{name} is JSON, but not one table. Save a list of records, one for each row.")
    return frame


def _documents(text: str) -> list[Any]:
    """One, or as in JSON Lines several after another."""
    decoder, documents, end = json.JSONDecoder(parse_int=_whole if _LONG_CODE.search(text) else None), [], 0
    while start := re.compile(r"\S").search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        documents.append(document)
    return documents


def _whole(digits: str) -> int | str:
    """A long code stays text, since pandas would round it to a float beside a gap."""
    return number if abs(number := int(digits)) < 2**53 else digits


def _frame(document: Any, name: str) -> pd.DataFrame | None:
    if _all_are(document, dict):
        _check_size(name, [list(_field_names(record)) for record in document])
        return pd.json_normalize(document)
    if _all_are(document, list):
        _check_size(name, [range(len(row)) for row in document])
        if _all_are(document[0], str):
            return pd.DataFrame(document[1:], columns=document[0])
        return pd.DataFrame(document).rename(columns=lambda _: "")
    if not isinstance(document, dict):
        return None
    if _all_are(document.get("data"), list) and "columns" in document:
        _check_size(name, [range(len(row)) for row in document["data"]])
        return pd.DataFrame(document["data"], columns=document["columns"])
    values = list(document.values())
    if lists := [value for value in values if _all_are(value, dict)]:
        return _frame(lists[0], name) if len(lists) == 1 else None
    if _all_are(values, dict):
        # The keys that are numbers, or else the more numerous ones, are the rows.
        outer, inner = ((all(map(str.isdigit, keys)), len(keys)) for keys in (document, values[0]))
        if outer > inner:
            return _frame(values, name)
        check_filled(name, _distinct_keys(values), len(values), sum(map(len, values)))
        return pd.DataFrame(document)
    return pd.DataFrame(document) if _all_are(values, list) else _frame([document], name)


def _field_names(record: dict[str, Any], outer: str = "") -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _field_names(value, f"{outer}{key}.")
        else:
            yield outer + key


def _check_size(name: str, rows: Collection[Collection[Hashable]]) -> None:
    """Each row is given as its keys. Every key that occurs makes a whole column."""
    columns = _distinct_keys(rows)
    check_filled(name, len(rows), columns, sum(map(len, rows)))
    check_shape(name, len(rows), columns)


def _distinct_keys(rows: Iterable[Iterable[Hashable]]) -> int:
    return len({key for row in rows for key in row})


def _all_are(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)
