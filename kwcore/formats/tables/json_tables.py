"""JSON and JSON Lines, in the shapes that pandas, databases and web services write."""

import json
import re
from typing import Any

import pandas as pd

from kwcore.errors import InputError

# Comment lines, and the fence of code copied from Markdown.
_REMARK = re.compile(r"(?m)^[ \t]*(//|#|```).*")


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*(\[|\]\s*$)', _REMARK.sub("", text[:5000])))


def json_frame(text: str, name: str) -> pd.DataFrame:
    """A field inside another is named `outer.inner`."""
    try:
        documents = _documents(_REMARK.sub("", text))
        frame = _frame(documents[0] if len(documents) == 1 else documents)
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
    decoder, documents, end = json.JSONDecoder(), [], 0
    while start := re.compile(r"\S").search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        documents.append(document)
    return documents


def _frame(document: Any) -> pd.DataFrame | None:
    if _all_are(document, dict):
        return pd.json_normalize(document)
    if _all_are(document, list):
        if _all_are(document[0], str):
            return pd.DataFrame(document[1:], columns=document[0])
        return pd.DataFrame(document).rename(columns=lambda _: "")
    if not isinstance(document, dict):
        return None
    if _all_are(document.get("data"), list) and "columns" in document:
        return pd.DataFrame(document["data"], columns=document["columns"])
    values = list(document.values())
    if records := [value for value in values if _all_are(value, dict)]:
        return _frame(records[0]) if len(records) == 1 else None
    if _all_are(values, dict):
        # The keys that are numbers, or else the more numerous ones, are the rows.
        outer, inner = ((all(map(str.isdigit, keys)), len(keys)) for keys in (document, values[0]))
        return _frame(values) if outer > inner else pd.DataFrame(document)
    return pd.DataFrame(document) if _all_are(values, list) else pd.json_normalize(document)


def _all_are(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)
