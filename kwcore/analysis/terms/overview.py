"""All classes at once: which terms speak for each class, against the others."""

from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from kwcore.analysis.terms.ranking import informative, names_of
from kwcore.analysis.terms.text import common_terms
from kwcore.model.expansion import Expansion
from kwcore.model.model import Model
from kwcore.progress import report
from kwcore.space.arrays import Floats

MAX_CLASSES = 30
SINGLE_FEATURES = 12
PRODUCTS = 6
_CANDIDATES = 200


@dataclass(frozen=True, eq=False)
class Overview:
    measure: str
    terms: list[str]
    classes: list[int]
    """Positions in the model's classes: all, or those with the most support vectors."""
    values: Floats
    """terms × classes: the measure of the class's mean weight against each other class."""

    def frame(self, model: Model) -> pd.DataFrame:
        table = pd.DataFrame(self.values, self.terms, [str(model.classes[place]) for place in self.classes])
        return table.reset_index(names="(term)", allow_duplicates=True)

    def rival(self, term: int, column: int) -> tuple[int, int]:
        """The class of that column and the one that differs most from it in that term, in sort order."""
        gaps = np.abs(self.values[term] - self.values[term, column])
        gaps[column] = -1
        first, second = sorted((self.classes[column], self.classes[int(gaps.argmax())]))
        return first, second


def overview(expansion: Expansion, measure: str) -> Overview:
    """The leading single features and products of each class, cut at the same degree as `expansion`."""
    model = expansion.model
    classes = sorted(by_support(model)[:MAX_CLASSES])
    expansions = [_against_the_rest(expansion, place) for place in classes]
    products = [degree for degree in expansion.degrees if degree > 1]
    chosen = []
    for count, degrees in ((SINGLE_FEATURES, [1]), (PRODUCTS if 1 in expansion.degrees else 15, products)):
        leaders = []
        for place, each in enumerate(expansions):
            report(place, len(expansions), "Summing each class's weights")
            table = informative(each.largest(_CANDIDATES, measure, degrees), model.term_schema)
            leaders.append(list(map(tuple, common_terms(model, table).factors.tolist())))
        in_turn = dict.fromkeys(term for term in chain.from_iterable(zip_longest(*leaders)) if term)
        chosen += list(in_turn)[:count]
    factors = np.array(chosen, dtype=np.int64).reshape(len(chosen), expansion.max_degree)
    values = np.column_stack([each.at(factors, measure) for each in expansions])
    is_product = (factors[:, 1:] >= 0).any(axis=1)
    order = np.lexsort((-np.abs(values).max(axis=1), is_product))
    return Overview(measure, names_of(factors[order], model.term_names), classes, values[order])


def by_support(model: Model) -> list[int]:
    """The positions of the classes, those with the most support vectors first."""
    return [
        model.decisions.labels[place]
        for place in np.argsort(np.negative(model.decisions.counts), kind="stable")
    ]


def _against_the_rest(expansion: Expansion, place: int) -> Expansion:
    """Weights are linear in the coefficients, so the mean of a class's decisions has their mean weights."""
    model = expansion.model
    shares = np.array([(b == place) - (a == place) for a, b in model.decisions.pairs]) / (
        len(model.classes) - 1
    )
    return replace(expansion, decision=model.decisions.combined(shares, None))
