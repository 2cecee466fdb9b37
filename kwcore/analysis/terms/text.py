"""The terms of a model with text: its words, their pairs, and the rows that hold them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.terms.ranking import names_of
from kwcore.data.columns.schema import Rows, Schema
from kwcore.data.columns.words import folded, words_of
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.model.expansion import Expansion
from kwcore.model.matching.targets import as_targets
from kwcore.model.model import Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Ints, Mask, Matrix, side_by_side
from kwcore.space.tiles import Tile

LISTED_PAIRS = 1000
# Rarer terms are accidents, and those of one row would spell out its text.
MIN_SHARED_ROWS = 5


@dataclass(frozen=True, eq=False)
class Holders:
    """The rows of the data that hold some words."""

    rows: Ints
    count: int
    means: tuple[float, float] | None
    """Among them and among all rows: the share of `label`, or the mean of a numeric target."""
    label: object = None


def leading_words(expansion: Expansion, measure: str) -> TermTable:
    """Single words, the largest first."""
    table = expansion.largest(len(expansion.model.features), measure, [1])
    return table.take(table.factors[:, 0] >= expansion.model.schema.first_word)


def leading_pairs(expansion: Expansion, measure: str, word: int | None = None) -> TermTable:
    """Pairs with at least one word, or those of one word."""
    table = expansion.largest(LISTED_PAIRS, measure, [2], word)
    return table.take(table.factors.max(axis=1) >= expansion.model.schema.first_word)


def strongest_inputs(expansion: Expansion, count: int) -> Ints:
    """The leading `count` words that several rows hold, and as many other features."""
    model = expansion.model
    table = expansion.largest(len(model.features), "weight" if model.reference is None else "effect", [1])
    features = common_terms(model, table).factors[:, 0]
    is_word = features >= model.schema.first_word
    return np.concatenate([features[~is_word][:count], features[is_word][:count]])


def require_some(inputs: tuple[str, ...]) -> tuple[str, ...]:
    """Refuses if `strongest_inputs` left none."""
    if not inputs:
        raise InputError(
            f"No word stands in {MIN_SHARED_ROWS} rows or more, so none can be judged. Add rows."
        )
    return inputs


def row_counts(model: Model, factors: Ints) -> Ints:
    """How many of the model's rows, or else support vectors, hold every word of each term."""
    if not len(factors):
        return np.zeros(0, np.int64)
    rows, first = _rows_of(model), model.schema.first_word
    # One column of ones stands in for whatever is not a word.
    held = side_by_side([np.ones((rows.shape[0], 1)), rows[:, first:]])
    factors = np.maximum(factors - first + 1, 0)
    heads, head_of = np.unique(factors[:, :-1], axis=0, return_inverse=True)
    tails, tail_of = np.unique(factors[:, -1:], axis=0, return_inverse=True)
    return Tile(heads, (), tails, (head_of, tail_of)).moments(held, np.ones(held.shape[0])).astype(np.int64)


def are_common(model: Model, factors: Ints) -> Mask:
    """False for the terms whose words few rows hold."""
    if not model.schema.words:
        return np.ones(len(factors), bool)
    return np.asarray(
        (factors < model.schema.first_word).all(axis=1) | (row_counts(model, factors) >= MIN_SHARED_ROWS)
    )


def common_terms(model: Model, terms: TermTable) -> TermTable:
    return terms.take(are_common(model, terms.factors))


def counted_frame(model: Model, terms: TermTable, measure: str) -> pd.DataFrame:
    """term, features, rows, and the signed `measure`."""
    return pd.DataFrame(
        {
            "term": pd.Series(names_of(terms.factors, short_names(model)), dtype="str"),
            "features": [tuple(j for j in term if j != NO_FACTOR) for term in terms.factors.tolist()],
            "rows": row_counts(model, terms.factors),
            measure: terms.values(measure),
        }
    )


def short_names(model: Model) -> tuple[str, ...]:
    """The features' names; if the model has nothing but one text column, without that column's name."""
    schema = model.schema
    if len(schema.by_column.inputs) > 1:
        return model.features
    return tuple(name.removeprefix(f"{schema.by_column.inputs[0]}:") for name in model.features)


def find_words(model: Model, typed: str) -> tuple[list[int], list[str]]:
    """The features that are typed as words or by their names, and what is typed but not known."""
    schema, found, unknown = model.schema, [], []
    place_of = {name: place for place, name in enumerate(model.features)}
    for part in filter(None, map(str.strip, typed.split("×"))):
        if part in place_of:
            found.append(place_of[part])
            continue
        tokens = {column: words_of(pd.Series([part]), mark)[0] for column, mark in schema.texts.items()}
        known: dict[str, int] = {}
        for column, own in tokens.items():
            known = {word: place_of[name] for word in own if (name := f"{column}:{word}") in place_of} | known
        found += [known[word] for word in sorted(known, key=folded(part).find)]
        unknown += sorted(min(tokens.values(), key=lambda own: len(own - known.keys())) - known.keys())
    return list(dict.fromkeys(found)), unknown


def own_words(schema: Schema, row: Rows) -> list[str]:
    """The inputs that are words of this row."""
    if not schema.words:
        return []
    return [schema.names[place] for place in schema.matrix(row).nonzero()[1] if place >= schema.first_word]


def holders(model: Model, data: Dataset, features: tuple[int, ...]) -> Holders:
    words = [place for place in features if place >= model.schema.first_word]
    rows = np.flatnonzero(model.schema.matrix(data)[:, words].sum(axis=1) == len(words))
    if data.target is None or model.task == "one-class":
        return Holders(rows, len(rows), None)
    targets = as_targets(model.signature, data.table[data.target].reset_index(drop=True))[0]
    if targets.iloc[rows].isna().all():
        return Holders(rows, len(rows), None)
    label = None
    if model.classes:
        shares = targets.value_counts(normalize=True)
        label = targets.iloc[rows].value_counts(normalize=True).sub(shares, fill_value=0).idxmax()
        targets = (targets == label).astype(np.float64).where(targets.notna())
    return Holders(rows, len(rows), (float(targets.iloc[rows].mean()), float(targets.mean())), label)


def _rows_of(model: Model) -> Matrix:
    return model.vectors if model.reference is None else model.reference
