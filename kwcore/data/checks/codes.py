"""Columns of numbers that measure nothing: codes, and the weights of a sample."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from kwcore.data.cells.levels import levels_of_numbers
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import left_out, with_column
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Kind, Remedy
from kwcore.data.roles import IDENTIFIER, SAMPLE_WEIGHTS, are_whole, name_words, reason_of_many_levels
from kwcore.errors import listed
from kwcore.space.arrays import Floats

_POSTCODE = re.compile(
    r"(.* )?(zip ?(code)?|post ?code|postal( ?code)?|plz|postleitzahl|fips|pin ?code|cep|zcta|naics|sic"
    r"|(code|c[oó]digo) postal|郵便番号)( ?\d)?"
)
_CLASSIFIED = re.compile(
    r"(.* )?(region|district|county|state|province|country|city|town|zone|area|category|type|industry"
    r"|occupation|department|dept|channel) (id|code|cd|no|nr)"
)
_CODE = re.compile(r"(?!.*\b(of|per|to|by|in|n|num|number|count|total)\b).*\b(code|cd|id|type|category)")
_MAYBE_CODE = re.compile(
    r"(region|district|county|state|province|country|city|town|zone|ward|precinct|tract|neighbou?rhood"
    r"|store|shop|branch|site|department|dept|industry|occupation|channel|cluster|race|ethnicity)"
    r"( (no|nr|num|number))?"
)
_WEIGHTS = re.compile(
    r"(.* )?(sample|sampling|survey|svy|design|case|obs|observation|row|instance|person|household|hh"
    r"|respondent|population|post ?strat\w*|raking|ipw) ?(weights?|wgt|wght|wt)"
    r"|fnlwgt|[pfa]weights?|finalwt|final wgt|perwt|hhwt|wtssall|wt(int|mec)\w*( ?\d ?yr)?|pspwght|dweight"
)
# A body's or a parcel's weight goes by these names too.
_MAYBE_WEIGHTS = re.compile(r"weights?|wgt|wght|wt")
_ROWS_A_CODE = 3
_LEAST_CODE = 10_000


class Codes(Check):
    """Whole numbers that name places or kinds, so that their order means nothing."""

    kind = Kind.CODES

    def outcomes(self) -> Iterator[Outcome]:
        named = []
        for column in self.data.columns:
            name, words = column.name, name_words(column.name)
            is_sure = bool(_POSTCODE.fullmatch(words) or _CLASSIFIED.fullmatch(words))
            if column.type != "numeric" or not (column.used or (is_sure and column.reason == IDENTIFIER)):
                continue
            may_be = (
                is_sure
                or (column.mean or 0) >= _LEAST_CODE
                or _CODE.fullmatch(words)
                or _MAYBE_CODE.fullmatch(words)
            )
            if not may_be or self.is_undone(name) or self.is_typed_by_user(name):
                continue
            values = self.numbers(name)[self.sample]
            if not are_whole(values) or len(codes := pd.unique(values[~np.isnan(values)])) < 3:
                continue
            repeats = len(values) >= _ROWS_A_CODE * len(codes)
            if is_sure or (repeats and codes.min() >= 0 and _CODE.fullmatch(words)):
                named.append(name)
            elif repeats and (_look_like_codes(codes) or (codes.min() >= 0 and _MAYBE_CODE.fullmatch(words))):
                examples = ", ".join(f"{code:.0f}" for code in codes[:3])
                sentence = (
                    f"'{name}' holds numbers such as {examples}. Are they codes, whose size means nothing?"
                )
                remedy = Remedy(
                    "Use as categories", {"types": dict.fromkeys(self.in_file([name]), "categorical")}
                )
                yield self.asked(sentence, [name], remedy, "They are amounts")
        if named:
            sentence = f"Read the numbers in {listed(named)} as codes: each is a category, and not an amount."
            yield self.acted(sentence, named, partial(self._as_categories, names=named))

    def _as_categories(self, data: Dataset, names: list[str]) -> Dataset:
        for name in names:
            levels = levels_of_numbers(self.numbers(name))
            many = reason_of_many_levels(len(levels.categories), int(np.sum(levels.codes >= 0)))
            reason = "" if self.is_forced_in(name) else many
            data = with_column(data, name, levels, type="categorical", used=not reason, reason=reason)
        return data


class SampleWeights(Check):
    """A survey's weights say how a row was drawn, and nothing about its subject."""

    kind = Kind.SAMPLE_WEIGHTS

    def outcomes(self) -> Iterator[Outcome]:
        for column in self.features("numeric"):
            name, words = column.name, name_words(column.name)
            if self.is_forced_in(name) or not (_WEIGHTS.fullmatch(words) or _MAYBE_WEIGHTS.fullmatch(words)):
                continue
            values = self.numbers(name)
            if np.nanmin(values) < 0 or self.origin.units.get(name):
                continue
            if _WEIGHTS.fullmatch(words) or _are_normalised(values):
                sentence = f"Left out '{name}', which holds the weights of a sample. All rows count equally."
                yield self.acted(sentence, [name], partial(left_out, name=name, reason=SAMPLE_WEIGHTS))


def _look_like_codes(codes: Floats) -> bool:
    """Five digits or more that start alike, are not round, and are no months such as 202401."""
    low, high = codes.min(), codes.max()
    if len(codes) < 8 or not _LEAST_CODE <= low <= high < 1.03 * low or np.mean(codes % 5 == 0) > 0.6:
        return False
    is_day = high - low < 2 * len(codes) or 190_001 <= low <= 210_012 or 19_000_101 <= low <= 21_001_231
    return not is_day


def _are_normalised(values: Floats) -> bool:
    return bool(len(values) >= 30 and min(abs(np.nanmean(values) - 1), abs(np.nansum(values) - 1)) < 0.002)
