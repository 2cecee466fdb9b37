"""Finding terms by what someone types: parts of names, or a term as it is shown or would be written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from kwcore.model.term_table import TermTable

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_POWER = re.compile(rf"(.+?)\s*(?:\^\s*([0-9]{{1,2}})|(¹?[{_SUPERSCRIPTS}]))")


def search(table: TermTable, names: Sequence[str], text: str) -> TermTable:
    """The terms with a factor for each part of `text`. The very term that it spells comes first."""
    plain = [_plain(name) for name in names]
    parts = filter(None, map(_plain, text.split("×")))
    wanted = Counter(factor for part in parts for factor in _factors(part, plain))
    for (_, features), power in wanted.items():
        table = table.take(np.isin(table.factors, features).sum(axis=1) >= power)
    if wanted.total() < 2:
        return table
    spelled = [place for part, features in wanted for place in features if plain[place] == part]
    inexact = table.degrees - np.isin(table.factors, spelled).sum(axis=1)
    return table.take(np.lexsort((inexact, table.degrees != wanted.total())))


def _factors(text: str, names: Sequence[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each factor with the features that it may be. A name may hold *, ^ or spaces, so it is tried first."""
    # A long name is shown with an ellipsis for what is left out.
    pieces = text.split("…")
    found = tuple(place for place, name in enumerate(names) if _holds_in_order(name, pieces))
    if found:
        yield text, found
    elif len(parts := re.split(r"\s*(?<!\*)\*(?!\*)\s*", text)) > 1:
        for part in filter(None, parts):
            yield from _factors(part, names)
    elif power := _POWER.fullmatch(text.replace("**", "^")):
        count = int(power[2] or power[3].translate(str.maketrans(_SUPERSCRIPTS, "0123456789")))
        *others, last = _factors(power[1], names)
        yield from [*others, *[last] * count]
    elif len(words := text.split()) > 1:
        for word in words:
            yield from _factors(word, names)
    else:
        yield text, ()


def _holds_in_order(name: str, pieces: Sequence[str]) -> bool:
    start = 0
    for piece in pieces:
        if (start := name.find(piece, start)) < 0:
            return False
        start += len(piece)
    return True


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
