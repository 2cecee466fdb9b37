"""The words of a run with text."""

from dataclasses import replace
from functools import partial

import pandas as pd

from kwcore.analysis.terms import text
from kwcore.analysis.terms.text import MIN_SHARED_ROWS, Holders
from kwcore.jobs.job import Job
from kwcore.model.expansion import Expansion
from kwcore.workspace.results.base import BaseResults, shareable_after


def _common(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.rows >= MIN_SHARED_ROWS]


def _without_rows(found: Holders | None) -> Holders | None:
    return replace(found, rows=found.rows[:0]) if found and found.count >= MIN_SHARED_ROWS else None


class TextResults(BaseResults):
    @shareable_after(_common)
    def words(self, expansion: Expansion, measure: str) -> Job[pd.DataFrame]:
        return self._job(("words", expansion.max_degree, measure), partial(_words, expansion, measure), 0)

    @shareable_after(_common)
    def word_pairs(self, expansion: Expansion, measure: str, word: int | None) -> Job[pd.DataFrame]:
        key = ("word pairs", expansion.max_degree, measure, word)
        return self._job(key, partial(_pairs, expansion, measure, word))

    @shareable_after(_without_rows)
    def holders(self, features: tuple[int, ...]) -> Job[Holders | None]:
        return self._job(("holders", features), partial(text.holders, self.model, self.data, features))


def _words(expansion: Expansion, measure: str) -> pd.DataFrame:
    return text.counted_frame(expansion.model, text.leading_words(expansion, measure), measure)


def _pairs(expansion: Expansion, measure: str, word: int | None) -> pd.DataFrame:
    return text.counted_frame(expansion.model, text.leading_pairs(expansion, measure, word), measure)
