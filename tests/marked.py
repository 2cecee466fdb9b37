"""A table whose cells can be recognised wherever they turn up, and the search for them."""

import base64
import io
import re
import struct
import zipfile
from functools import cache

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

WORD = "XMARKEDX"
_PLOTLY = get_plotlyjs().encode()


def marked_table(rows=90):
    """Each number ends in digits of its own, also the smallest and the largest."""
    numbers = (
        np.random.default_rng(5).normal(size=(rows, 4)).round(2) + 0.0007351 + np.arange(rows)[:, None] / 1e5
    )
    table = pd.DataFrame(numbers.round(7), columns=["heat", "load", "speed", "amount"])
    table["amount"] = (table.amount + (3 * table.heat * table.load).round(2)).round(7)
    table = table.assign(
        kind=np.resize(["p", "q", "r"], rows),
        customer_id=[f"{WORD}-{row}" for row in range(rows)],
        outcome=np.where(table.heat * table.load + table.speed / 3 > 0, "won", "lost"),
    )
    return table.astype({"speed": object}).assign(speed=[f"{WORD}?", *table.speed[1:]])


def marks_in(sent):
    """The marks in text or bytes: as text, as binary numbers, or inside base64 or a zip."""
    sent = sent.encode() if isinstance(sent, str) else sent
    if sent.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(sent)) as archive:
            return [mark for name in archive.namelist() for mark in marks_in(archive.read(name))]
    sent = sent.replace(_PLOTLY, b"")  # most of a report
    packed = re.findall(rb'"bdata": ?"([^"]+)"', sent)
    sent += b"".join(base64.b64decode(part.replace(rb"\u002f", b"/")) for part in packed)
    return [form for form in _forms() if form in sent]


@cache
def _forms():
    numbers = marked_table()[["heat", "load", "amount"]].to_numpy().ravel().tolist()
    ways = (lambda number: repr(number).encode(), struct.Struct("<d").pack, struct.Struct("<f").pack)
    return [WORD.encode(), WORD.lower().encode(), *(way(number) for number in numbers for way in ways)]
