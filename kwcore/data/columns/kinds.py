"""The kinds of column. Each knows how it is encoded, named, shown and written as a formula."""

import math
import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kwcore.data.cells.labels import GAP_LEVEL, UNKNOWN, label_codes
from kwcore.data.cells.text import numbers_in
from kwcore.data.columns.language import Language
from kwcore.data.columns.words import presence, texts_of, token_pattern, words_of
from kwcore.data.dataset import ColumnType
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Matrix


@dataclass(frozen=True)
class Kind(ABC):
    """A column as a model takes it. Its *features* are in raw units, with NaN for a gap.

    Its *codes* are one number a row: the value, or the position of the level.
    """

    name: str

    type: ClassVar[ColumnType]
    is_part: ClassVar[bool] = False
    """Whether it is one of many inputs from one column, so that nobody gives it a value of its own."""
    is_split: ClassVar[bool] = False
    """Whether it is such a column. It has no one value to draw a curve along, and no gaps to fill."""

    @property
    def source(self) -> str:
        """The table's column that it is read from."""
        return self.name

    @property
    def levels(self) -> tuple[str, ...]:
        """The values that it can take, if they have names."""
        return ()

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (self.name,)

    @abstractmethod
    def encode(self, cells: pd.Series) -> Matrix:
        """The features of these cells, as rows × features."""

    @abstractmethod
    def can_read(self, cells: pd.Series) -> bool:
        """Whether a column with these cells could be this one."""

    @abstractmethod
    def written(self, language: Language, cell: str, feature: int) -> str:
        """One of its features, as an expression of the cell."""

    def codes(self, features: Floats) -> Floats:
        return features[:, 0]

    def features(self, codes: Floats) -> Floats:
        """The inverse of `codes`."""
        return codes[:, None]

    def shown(self, codes: Floats) -> NDArray[Any]:
        """Codes as the user knows them."""
        return codes

    def fact(self, value: object, text: str) -> str:
        """What a row with this value has, as a phrase. `text` is the value as it is to be shown."""
        return f"{self.name} is {text}"

    def entered(self, value: Any) -> float | str:
        """A value from a form or a link. Raises ValueError or TypeError if the column cannot hold it."""
        if not math.isfinite(value):
            raise ValueError(value)
        return float(value)


@dataclass(frozen=True)
class Number(Kind):
    """One feature, the number itself."""

    gap_codes: tuple[float, ...] = ()
    """Numbers such as -999 that count as gaps."""

    type = "numeric"

    def encode(self, cells: pd.Series) -> Floats:
        numbers = numbers_in(cells)
        return np.where(np.isin(numbers, self.gap_codes), np.nan, numbers)[:, None]

    def can_read(self, cells: pd.Series) -> bool:
        return bool(pd.api.types.is_float_dtype(cells))

    def written(self, language: Language, cell: str, feature: int) -> str:
        return cell


@dataclass(frozen=True)
class Category(Kind):
    """An indicator for each level; of two levels, only for the second."""

    all_levels: tuple[str, ...]
    chosen: tuple[str, ...] | None = None
    """The levels that have an indicator, where an imported encoder chose them."""

    type = "categorical"

    @property
    def levels(self) -> tuple[str, ...]:
        return self.all_levels

    @property
    def indicated(self) -> tuple[str, ...]:
        """The levels that have an indicator."""
        if self.chosen is not None:
            return self.chosen
        return self.levels[1:] if len(self.levels) == 2 else self.levels

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.indicated)

    @cached_property
    def level_rows(self) -> Floats:
        """levels × indicators: the features of each level."""
        return np.equal.outer(self.levels, self.indicated).astype(np.float64)

    def encode(self, cells: pd.Series) -> Floats:
        codes = label_codes(self.levels, cells)
        if (codes == UNKNOWN).any():
            unknown = listed(list(cells[codes == UNKNOWN].unique()))
            warnings.warn(
                f"The model does not know {unknown} in '{self.name}', and takes it as a gap.", stacklevel=2
            )
        return self.features(np.where(codes < 0, np.nan, codes))

    def can_read(self, cells: pd.Series) -> bool:
        return bool((label_codes(self.levels, cells) >= 0).any())

    def written(self, language: Language, cell: str, feature: int) -> str:
        return language.is_level(cell, self.indicated[feature])

    def codes(self, features: Floats) -> Floats:
        plain = self.level_rows.sum(axis=1).argmin()  # the level of a row without an indicator
        return np.asarray(np.rint(plain + features @ (self.level_rows.argmax(axis=0) - plain)))

    def features(self, codes: Floats) -> Floats:
        with_gap = np.pad(self.level_rows, ((0, 1), (0, 0)), constant_values=np.nan)
        return np.asarray(with_gap[np.nan_to_num(codes, nan=-1).astype(np.int64)])

    def shown(self, codes: Floats) -> NDArray[Any]:
        return np.array([*self.levels, None], dtype=object)[np.nan_to_num(codes, nan=-1).astype(np.int64)]

    def entered(self, value: Any) -> str:
        return self.levels[self.levels.index(value)]

    def usual(self, features: Floats) -> Floats:
        """The features that stand in for a gap: those of the gaps' own level, or else of the commonest."""
        if self.levels[0] == GAP_LEVEL:
            return np.asarray(self.level_rows[0])
        codes = self.codes(features)
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=1)
        return np.asarray(self.level_rows[counts.argmax()])


@dataclass(frozen=True)
class Text(Kind):
    """A feature for each word, which is 1 in the rows that hold it. Each is an input of its own, a `Word`."""

    separator: str = ""
    """What stands between the answers of a list; "" for prose."""
    words: tuple[str, ...] = ()

    type = "text"
    is_split = True

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}:{word}" for word in self.words)

    def encode(self, cells: pd.Series) -> Matrix:
        return presence(words_of(cells, self.separator), self.words)

    def can_read(self, cells: pd.Series) -> bool:
        return not pd.api.types.is_float_dtype(cells)

    def written(self, language: Language, cell: str, feature: int) -> str:
        return language.holds(cell, self.words[feature])

    def codes(self, features: Floats) -> Floats:
        raise InputError(f"'{self.name}' is text, which has no one value. Choose one of its words.")

    def entered(self, value: Any) -> str:
        if not isinstance(value, str):
            raise TypeError(value)
        return value

    @property
    def pattern(self) -> str:
        """A regular expression that finds its parts in a cell."""
        return token_pattern(self.separator)

    def cell_text(self, cells: pd.Series) -> str:
        """The first cell as it was written, or "" for a gap or no cell."""
        return "".join(texts_of(cells.head(1)))


@dataclass(frozen=True)
class Word(Kind):
    """One word of a text column: 1 in the rows that hold it, and else 0."""

    text: Text
    word: str

    type = "text"
    is_part = True

    @property
    def source(self) -> str:
        return self.text.name

    def encode(self, cells: pd.Series) -> Matrix:
        return presence(words_of(cells, self.text.separator), [self.word])

    def can_read(self, cells: pd.Series) -> bool:
        return self.text.can_read(cells)

    def written(self, language: Language, cell: str, feature: int) -> str:
        return language.holds(cell, self.word)

    def fact(self, value: object, text: str = "") -> str:
        return f"{self.source} {'has' if value else 'lacks'} “{self.word}”"
