"""Which columns a model takes, and how they become numbered features in raw units."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.cells.raw_table import distinct_names
from kwcore.data.cells.text import numbers_in
from kwcore.data.checks.edits import in_units
from kwcore.data.columns.kinds import Category, Kind, Number, Text, Word
from kwcore.data.columns.words import presence, vocabulary, words_of
from kwcore.data.dataset import Dataset, SparseRows
from kwcore.data.shaping.step_values import with_columns
from kwcore.data.shaping.steps import NEW_COLUMNS, Step, first_name, is_made, operands, sources
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, dense, is_sparse, side_by_side

# One row may also be a Series, a mapping or a flat array.
Rows: TypeAlias = Dataset | SparseRows | pd.DataFrame | Matrix | pd.Series | Mapping[str, Any] | Sequence[Any]

MAX_DENSE_COLUMNS = 1000
UNFILLED_GAPS = "The rows have gaps, and this model has no value to fill them with. Fill them in."
INDEX_NAME = re.compile(r"x(0|[1-9][0-9]*)")


@dataclass(frozen=True, eq=False)
class Schema:
    """`inputs` are the columns used. A numeric one is a feature; a categorical one gives indicators.

    In place of a text column, each of its words is an input, `column:word`. They come last.
    """

    inputs: tuple[str, ...]
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    file_order: tuple[str, ...] = ()
    """The file's columns without the target, so that an array may hold the unused ones too."""
    indexed: bool = False
    """Whether inputs are LIBSVM indices, named x1, x2 and so on."""
    sparse: bool = False
    indices: tuple[int, ...] = ()
    """The LIBSVM index of each input, if the inputs were given other names."""
    gap_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """For a numeric input, the numbers such as -999 that count as gaps."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The text columns, each with what separates its answers, or "" if it holds words."""
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The words of each text column, in the order of their features."""
    indicated: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The levels that have an indicator, where an imported encoder chose them."""
    given_names: tuple[str, ...] = ()
    """What an imported pipeline calls the features."""
    steps: tuple[Step, ...] = ()
    """They make the inputs that rows lack from the file's own columns."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The unit or currency of each column of the file that named one."""
    set_aside: tuple[str, ...] = ()
    """Stray labels of the target, whose rows were not learned from."""

    def kind(self, name: str) -> Kind:
        """The kind of an input, or of a column that inputs come from."""
        if name in self.levels:
            return self._categories[name]
        if name in self.texts:
            return self._text(name)
        if name in self.word_inputs:
            column, word = self.word_inputs[name]
            return Word(name, self._text(column), word)
        return Number(name, self.gap_codes.get(name, ()))

    @property
    def kinds(self) -> list[Kind]:
        """The kind of each input."""
        return list(map(self.kind, self.inputs))

    @cached_property
    def _categories(self) -> dict[str, Category]:
        return {name: Category(name, own, self.indicated.get(name)) for name, own in self.levels.items()}

    def _text(self, column: str) -> Text:
        return Text(column, self.texts[column], self.words.get(column, ()))

    def features_of(self, name: str) -> slice:
        """Where the features of an input stand, or those of all the parts of a split column."""
        if name in self.words:
            before = takewhile(name.__ne__, self.words)
            start = self.first_word + sum(len(self.words[column]) for column in before)
            return slice(start, start + len(self.words[name]))
        place = self._places[name]
        if not self.levels:
            return slice(place, place + 1)
        return slice(*np.searchsorted(self.owners, [place, place + 1]).tolist())

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.inputs)}

    def codes(self, raw: Matrix) -> Floats:
        """rows × inputs: each value, or the position of each level, with NaN for a gap."""
        raw = dense(raw)
        if not self.levels:
            return raw
        return np.column_stack([kind.codes(raw[:, self.features_of(kind.name)]) for kind in self.kinds])

    def from_codes(self, codes: Floats) -> Floats:
        """The raw features of rows that are given as `codes`."""
        return np.hstack([kind.features(own) for kind, own in zip(self.kinds, codes.T, strict=True)])

    @property
    def split_columns(self) -> list[Text]:
        """The columns that give many inputs each, their parts."""
        return list(map(self._text, self.texts))

    @property
    def whole_inputs(self) -> tuple[str, ...]:
        """The inputs that are no part of a split column. They come first."""
        return self.inputs[: len(self.inputs) - len(self.binary_features)]

    @property
    def binary_features(self) -> range:
        """The last features, which stay 0 or 1 in a model, so that each equals its own square."""
        return range(self.first_word, len(self.names))

    @property
    def has_rare_inputs(self) -> bool:
        """Whether most inputs are 0 in nearly all rows. Then a large weight may rest on very few."""
        return bool(self.texts)

    @property
    def is_all_sparse(self) -> bool:
        """Whether no feature may have a gap or be centred, as in wide LIBSVM data."""
        return self.sparse and not self.words

    @property
    def dense_width(self) -> int:
        """The number of leading features that may have gaps and be centred. The others stay sparse."""
        return 0 if self.is_all_sparse else self.first_word

    @cached_property
    def first_word(self) -> int:
        """The number of features that are not words."""
        return len(self.names) - sum(map(len, self.words.values()))

    @cached_property
    def word_inputs(self) -> dict[str, tuple[str, str]]:
        """For each input that is a word: its text column, and the word."""
        words = ((column, word) for column, own in self.words.items() for word in own)
        return dict(zip(self.names[self.first_word :], words, strict=True))

    def parts_among(self, names: Iterable[str]) -> dict[str, tuple[str, str]]:
        """Those of these inputs that are parts of a split column, each with that column and its own text."""
        return {name: self.word_inputs[name] for name in names if name in self.word_inputs}

    @property
    def without_words(self) -> "Schema":
        return replace(self, inputs=self.whole_inputs, words={}, sparse=False) if self.words else self

    @property
    def by_column(self) -> "Schema":
        """With a text column as one input, for matching a table's columns. It cannot encode them."""
        if not self.words:
            return self
        order = {name: place for place, name in enumerate(self.file_order)}
        used = (*self.without_words.inputs, *self.texts)
        inputs = sorted(used, key=lambda name: order.get(first_name(self.steps, name), len(order)))
        return replace(self.without_words, inputs=tuple(inputs))

    def with_parts(self, table: pd.DataFrame, raw: Matrix, min_rows: int) -> tuple["Schema", Matrix]:
        """This schema and the `raw` features of `table`, both with the words that enough of its rows hold."""
        if not self.texts:
            return self, raw
        rows = {column: words_of(table[column], separator) for column, separator in self.texts.items()}
        words = {column: vocabulary(own, min_rows) for column, own in rows.items()}
        if not any(words.values()):
            raise InputError(
                f"No word of {listed(list(words))} stands in {min_rows:,} or more rows. "
                "Lower the least count of a word, or set the column's type to categorical."
            )
        inputs, taken = list(self.inputs), {*self.names, *self.inputs, *self.texts}
        for name in (f"{column}:{word}" for column, own in words.items() for word in own):
            while name in taken:
                name += " (word)"
            taken.add(name)
            inputs.append(name)
        schema = replace(self, inputs=tuple(inputs), words=words, sparse=True)
        return schema, side_by_side([raw, *(presence(rows[column], words[column]) for column in words)])

    @cached_property
    def index_names(self) -> tuple[str, ...]:
        """What LIBSVM data calls each input."""
        return tuple(f"x{index}" for index in self.indices) or self.inputs

    @cached_property
    def changeable(self) -> tuple[str, ...]:
        """The inputs, then any other columns that inputs are calculated from."""
        inputs = self.by_column.inputs
        behind = (name for names in operands(self.steps, inputs).values() for name in names)
        return tuple(dict.fromkeys((*inputs, *behind)))

    @property
    def first_index(self) -> int:
        """The index that the first column of an array stands for."""
        return 0 if "x0" in (self.file_order or self.index_names) else 1

    def covering(self, named: pd.DataFrame | SparseRows) -> "Schema":
        """This schema, with an input appended for each other LIBSVM index in `named`."""
        if isinstance(named, SparseRows):
            names, known = named.names, set(self._keys_for(named))
        else:
            names, known = named.columns, {*self.inputs, *self.index_names}
        extra = tuple(name for name in names if name not in known and INDEX_NAME.fullmatch(name))
        if not extra:
            return self
        inputs, indices = self.inputs + extra, tuple(self.indices)
        if indices:
            inputs, indices = tuple(_as_read(inputs)), indices + tuple(int(name[1:]) for name in extra)
        return replace(self, inputs=inputs, indices=indices, sparse=len(inputs) > MAX_DENSE_COLUMNS)

    def require_no_steps(self, done: str) -> None:
        """Refuses if rows first go through a scikit-learn pipeline, which no file of ours can hold."""

    def settable(self, rows: Rows) -> "Schema":
        """The schema of the columns that a user gives values to, as in these rows."""
        return self

    def indicator_levels(self, column: str) -> tuple[str, ...]:
        return self._categories[column].indicated

    def level_rows(self, column: str) -> Floats:
        """levels × indicators: the features of each level."""
        return self._categories[column].level_rows

    def as_one_column(self, column: str, raw: Floats) -> Floats:
        """A column's features as one number a row: its value, or the position of its level. NaN is a gap."""
        return self.kind(column).codes(raw)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each feature."""
        names: list[str] = []
        taken = set(self.inputs)
        for column in self.inputs:
            if column not in self.levels:
                names.append(column)
                continue
            for name in self.kind(column).feature_names:
                while name in taken:
                    name += " (level)"
                taken.add(name)
                names.append(name)
        return tuple(names)

    @cached_property
    def owners(self) -> Ints:
        """For each feature, the position in `inputs` of the column that it comes from."""
        widths = [len(self.indicator_levels(name)) if name in self.levels else 1 for name in self.inputs]
        return np.repeat(np.arange(len(self.inputs)), widths)

    @cached_property
    def indicators(self) -> Mask:
        """For each feature, whether it is an indicator."""
        return np.array([name in self.levels for name in self.inputs], dtype=bool)[self.owners]

    def named(self, rows: Rows) -> pd.DataFrame | SparseRows:
        """Any form of rows, with a name on each column, and with the inputs that steps make."""
        if self.words and not is_sparse(rows):
            return self.by_column.named(rows)
        named = self._as_given(rows)
        if self.steps and isinstance(named, pd.DataFrame):
            return with_columns(named, self.steps, self.inputs, self.gap_codes)
        return named

    def _as_given(self, rows: Rows) -> pd.DataFrame | SparseRows:
        if isinstance(rows, Dataset):
            return in_units(rows, self.units).table if rows.sparse is None else rows.sparse
        if isinstance(rows, SparseRows):
            return rows
        if is_sparse(rows):
            values = sparse.csr_array(rows if rows.ndim == 2 else rows.reshape((1, -1)), dtype=np.float64)
            if values.shape[1] == len(self.inputs) and not self.given_names:
                return SparseRows(values, self.index_names)
            return SparseRows(values, self._names_by_position(values.shape[1], may_be_short=True))
        if len(self.inputs) == 1 and self.texts and _is_flat(rows, self.inputs[0]):
            rows = pd.DataFrame({self.inputs[0]: [rows] if isinstance(rows, str) else rows})
        if isinstance(rows, pd.Series | Mapping):
            rows = pd.DataFrame([dict(rows)])
        if isinstance(rows, pd.DataFrame):
            names = _as_read(rows.columns)
            if set(self.inputs) <= set(names) or not pd.api.types.is_integer_dtype(rows.columns):
                return rows.set_axis(names, axis=1)
        else:
            try:
                mixed = self.levels or self.steps or self.texts
                array = np.atleast_2d(np.asarray(rows, dtype=object if mixed else None))
            except ValueError:
                raise InputError("The rows differ in length; give each a value for every column.") from None
            if array.ndim != 2:
                raise InputError(f"The rows have {array.ndim} dimensions; give a table of rows and columns.")
            rows = pd.DataFrame(array)
        rows = rows.set_axis(self._names_by_position(rows.shape[1]), axis=1)
        if self.indices and rows.shape[1] != len(self.inputs):
            values = np.column_stack([numbers_in(rows[name]) for name in rows])
            return SparseRows(sparse.csr_array(values), tuple(rows.columns))
        return rows

    def matrix(self, rows: Rows) -> Matrix:
        """The features of `rows` in raw units, with NaN for a gap."""
        named = self.named(rows)
        if self.words and isinstance(named, pd.DataFrame):
            self.by_column._require_inputs(named.columns)
            found = [self.kind(name).encode(named[name]) for name in self.words]
            return side_by_side([self.without_words.matrix(named), *found])
        raw = self._from_sparse(named) if isinstance(named, SparseRows) else self._from_table(named)
        if np.isinf(raw.data if is_sparse(raw) else raw).any():
            raise InputError("The rows hold an infinite number; correct it, or leave the cell empty.")
        if self.gap_codes:
            raw = dense(raw).copy()
            for name in self.gap_codes.keys() & self.inputs:
                values = raw[:, self.names.index(name)]
                values[np.isin(values, self.gap_codes[name])] = np.nan
        if self.sparse and np.isnan(raw.data if is_sparse(raw) else raw).any():
            raise InputError(UNFILLED_GAPS)
        return sparse.csr_array(raw) if self.sparse else dense(raw)

    def _names_by_position(self, width: int, may_be_short: bool = False) -> tuple[str, ...]:
        if width == len(self.inputs) == len(self.file_order) and any(
            is_made(self.steps, name) for name in self.inputs
        ):
            raise InputError(
                f"{width:,} columns may be the file's own or those that the steps make. Give them by name."
            )
        if width == len(self.inputs):  # a pipeline may have put the file's columns in another order
            return self.file_order if set(self.file_order) == set(self.inputs) else self.inputs
        if self.indexed:
            first = self.first_index
            if may_be_short or first + width > max((int(name[1:]) for name in self.index_names), default=0):
                return tuple(f"x{index}" for index in range(first, first + width))
        if width == len(self.file_order):
            return self.file_order
        raise InputError(
            f"The rows have {width:,} columns, but the model takes {len(self.inputs):,}: "
            f"{listed(self.inputs)}. Give them in that order, or by name."
        )

    def _keys_for(self, rows: SparseRows) -> tuple[str, ...]:
        """Sparse rows go by index, unless they bear the inputs' own names, which LIBSVM data cannot."""
        by_name = rows.names == self.inputs and not all(map(INDEX_NAME.fullmatch, rows.names))
        return self.inputs if by_name else self.index_names

    def _from_sparse(self, rows: SparseRows) -> Matrix:
        if self.levels:
            return self._from_table(pd.DataFrame(dense(rows.values), columns=list(rows.names)))
        places = pd.Index(self._keys_for(rows)).get_indexer(list(rows.names))
        found = np.flatnonzero(places >= 0)
        if not self.indexed and len(found) < len(self.inputs):
            self._require_inputs([name for name in rows.names if name in self.inputs])
        shape = (len(rows.names), len(self.inputs))
        raw = rows.values @ sparse.csr_array((np.ones(len(found)), (found, places[found])), shape=shape)
        raw.sum_duplicates()
        return raw

    def _from_table(self, table: pd.DataFrame) -> Floats:
        self._require_inputs(table.columns)
        if not self.levels:
            table = table if tuple(table.columns.tolist()) == self.inputs else table[list(self.inputs)]
            if all(map(pd.api.types.is_numeric_dtype, set(table.dtypes))):
                return np.array(table.to_numpy(dtype=np.float64, na_value=np.nan), order="C")
        return np.hstack([kind.encode(table[kind.name]) for kind in self.kinds])

    def _require_inputs(self, names: Any) -> None:
        present = set(names)
        if lacking := [name for name in sources(self.steps, self.inputs, present) if name not in present]:
            raise InputError(
                f"The rows lack {listed(lacking)}, which the model needs. Add or rename columns."
            )


def schema_of(data: Dataset, gap_levels: bool = True) -> Schema:
    """Without the words of any text column: `with_parts` adds them."""
    inputs = data.features
    steps, added = data.steps, {step.name for step in data.steps if step.kind in NEW_COLUMNS}
    in_file = [first_name(steps, column.name) for column in data.columns if column.name != data.target]
    file_order = tuple(name for name in in_file if name not in added)
    if data.sparse is not None:
        return Schema(inputs, {}, file_order, indexed=True, sparse=len(inputs) > MAX_DENSE_COLUMNS)
    categorical = [column.name for column in data.columns if column.used and column.type == "categorical"]
    levels = {name: tuple(data.table[name].astype("category").cat.categories) for name in categorical}
    for column in data.columns:
        if gap_levels and column.gaps_are_level and column.name in levels:
            levels[column.name] = tuple(dict.fromkeys((GAP_LEVEL, *levels[column.name])))
    read_by_steps = {name for step in steps for name in step.of}
    codes = {
        name: column.gap_codes
        for column in data.columns
        for name in (column.name, first_name(steps, column.name))
        if column.gap_codes
        and (
            name in read_by_steps or column.name == data.target or (column.used and column.type == "numeric")
        )
    }
    texts = {
        column.name: column.separator for column in data.columns if column.used and column.type == "text"
    }
    inputs = tuple(name for name in inputs if name not in texts)
    read = {*sources(steps, inputs), first_name(steps, data.target or "")}
    units = {
        name: each.unit
        for each in data.columns
        if each.unit and (name := first_name(steps, each.name)) in read
    }
    strays = tuple(label for column in data.columns for label in column.set_aside)
    return Schema(
        inputs, levels, file_order, gap_codes=codes, steps=steps, texts=texts, units=units, set_aside=strays
    )


def _is_flat(rows: Any, column: str) -> bool:
    """Whether these are bare sentences, and not rows with the text in `column`."""
    if isinstance(rows, pd.Series):
        return column not in rows.index
    return not isinstance(rows, Mapping) and np.ndim(np.asarray(rows, dtype=object)) <= 1


def _as_read(columns: Any) -> list[str]:
    return distinct_names([str(name) for name in columns])[0]
