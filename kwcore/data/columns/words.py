"""The words of a text column, each present or absent in a row. A list of ticked answers has a separator."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.data.cells.text import GAPS, cell_text
from kwcore.space.arrays import Sparse

# Thai, Lao, Burmese, Khmer, kana and Chinese characters are written without spaces.
_UNSPACED = (
    r"\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc"
    r"\u3400-\u4dbf\u4e00-\u9fff\uff66-\uff9f"
)
# To Python, accents and the vowel signs of Hebrew, Arabic and Indian scripts are no letters.
_MARKS = r"\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0df3"
_WORD = rf"[^\W{_UNSPACED}](?:[^\W{_UNSPACED}]+|[{_MARKS}])+(?:(?<=n)['’]t\b)?"
# scikit-learn's two or more letters or digits, but "can't" is not cut to "can". Looking ahead lets
# the pairs of characters overlap.
_WORDS = rf"(?=({_WORD}|[{_UNSPACED}]{{2}}|(?<![{_UNSPACED}])[{_UNSPACED}]))(?:[{_UNSPACED}]|\1)"

_SAMPLED_CELLS = 200
_MAX_ANSWERS = 60


def token_pattern(separator: str) -> str:
    """A regular expression whose one group is a word, or an answer between separators."""
    if not separator:
        return _WORDS
    mark = re.escape(separator)
    return rf"([^{mark}\s](?:[^{mark}]*[^{mark}\s])?)"


def folded(text: str) -> str:
    """In lower case, with composed accents, plain apostrophes and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("’", "'").split())


def texts_of(cells: pd.Series) -> list[str]:
    """With "" for a gap."""
    texts = map(cell_text, cells.astype(object).where(cells.notna(), "").tolist())
    return ["" if text.strip() in GAPS else text for text in texts]


def words_of(cells: pd.Series, separator: str = "") -> list[set[str]]:
    from sklearn.feature_extraction.text import CountVectorizer

    analyze = CountVectorizer(preprocessor=folded, token_pattern=token_pattern(separator)).build_analyzer()
    return [set(analyze(text)) for text in texts_of(cells)]


def vocabulary(rows: Iterable[set[str]], min_rows: int) -> tuple[str, ...]:
    counts = Counter(chain.from_iterable(rows))
    return tuple(sorted(word for word, count in counts.items() if count >= min_rows))


def presence(rows: Sequence[set[str]], words: Sequence[str]) -> Sparse:
    """rows × words, with 1 where a row holds the word. Other words are ignored."""
    place_of = {word: place for place, word in enumerate(words)}
    places = np.fromiter(map(place_of.get, chain.from_iterable(rows), repeat(-1)), np.int64)
    owners, known = np.repeat(np.arange(len(rows)), list(map(len, rows))), places >= 0
    return sparse.csr_array((np.ones(known.sum()), (owners[known], places[known])), (len(rows), len(words)))


def pieces(text: str, separator: str = "") -> Iterator[tuple[str, tuple[str, ...]]]:
    """The text in consecutive pieces, each with the words that it is part of: none, one or two."""
    text = unicodedata.normalize("NFC", text)
    covering: list[tuple[str, ...]] = [()] * len(text)
    for match in re.finditer(token_pattern(separator), text, re.IGNORECASE):
        for place in range(*match.span(1)):
            covering[place] += (folded(match[1]),)
    starts = [place for place, own in enumerate(covering) if not place or own != covering[place - 1]]
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=False):
        yield text[start:stop], covering[start]


def is_prose(texts: Sequence[str]) -> bool:
    """Whether cells hold three words or more on average. Codes, whose parts have digits, do not count."""
    sample = texts[:: max(1, len(texts) // _SAMPLED_CELLS)]
    words = re.findall(_WORDS, "\n".join(text[:500] for text in sample))
    return sum(not re.search(r"\d", word) for word in words) >= 3 * len(sample) > 0


def guess_separator(texts: Sequence[str]) -> str:
    """What stands between ticked answers, if a few answers make up more cells than they number; else ""."""
    cells = {folded(text) for text in texts[:5000]} - {""}
    for separator in ";|,":
        if not any(separator in cell for cell in cells):
            continue
        answers = set(map(str.strip, separator.join(cells).split(separator))) - {""}
        # Commas also part the clauses of sentences.
        short = separator != "," or np.mean([answer.count(" ") for answer in answers or [""]]) < 3
        if short and len(answers) <= min(len(cells), _MAX_ANSWERS):
            return separator
    return ""
