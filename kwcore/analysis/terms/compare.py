"""Two models' terms side by side, matched by the names of their features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kwcore.analysis.terms.heatmaps import SHOWN_FEATURES, Heatmap, has_signs, heatmap, strongest_features
from kwcore.analysis.terms.ranking import Selection, informative, rank_streamed
from kwcore.errors import InputError
from kwcore.model.check import Check, check
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import NO_FACTOR
from kwcore.space.arrays import Floats
from kwcore.space.terms import term_name

MOVED_TERMS = 15
_CANDIDATES = 2000


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Heatmap
    second: Heatmap
    difference: Heatmap | None
    """second − first; None if the two heatmaps show different things."""
    moved: pd.DataFrame
    """term, first, second, change: the largest changes among either model's leading terms."""
    unmatched: int
    """How many features only one of the models has."""
    same_question: bool
    """Whether both models predict the same classes or target."""
    second_classes: ClassPair
    checks: list[tuple[Check, int]]
    """Each model's check, and the degree of its cut."""
    same_terms: bool
    """Whether a term is the same function of a row in both: it is not under another centre or envelope."""


def compare(one: Model, other: Model, classes: ClassPair, measure: str, cut: int | None = None) -> Comparison:
    """`classes` and `cut` are those of the first model; the other uses the same classes if it has them."""
    common = set(one.term_names) & set(other.term_names)
    if not common:
        raise InputError("These two models have no feature in common; choose a run on the same columns.")
    classes = classes or one.class_pairs[0]
    shared = classes is not None and set(map(str, classes)) <= set(map(str, other.classes))
    first, second = both = expand(one, classes, cut), expand(other, classes if shared else None)
    ranked = [informative(rank_streamed(each, Selection(measure)), each.model.term_schema) for each in both]
    wanted = set(common) if len(common) <= SHOWN_FEATURES else set()
    for each, table in zip(both, ranked, strict=True):
        wanted |= {
            each.model.term_names[j]
            for j in strongest_features(table, each.model.term_schema, SHOWN_FEATURES // 2)
        }
    shown = [name for name in first.model.term_names if name in common and name in wanted]
    shown = shown or sorted(common)[:SHOWN_FEATURES]
    maps = [heatmap(each, pd.Index(each.model.term_names).get_indexer(shown), measure) for each in both]
    difference = None
    if maps[0].kind == maps[1].kind:
        difference = replace(
            maps[0],
            kind="pairs" if maps[0].kind == "sizes" else maps[0].kind,
            values=maps[1].values - maps[0].values,
            alone=None,
        )

    leading = [
        table.take(slice(_CANDIDATES)).frame(each.model.term_names).features
        for each, table in zip(both, ranked, strict=True)
    ]
    terms = list({tuple(sorted(term)): term for features in leading[::-1] for term in features}.values())
    before, after = (_values(each, terms, measure) for each in both)
    moved = pd.DataFrame({"term": list(map(term_name, terms)), "first": before, "second": after})
    moved = moved.assign(change=after - before).dropna().sort_values("change", key=abs, ascending=False)
    unmatched = len(set(first.model.term_names) ^ set(second.model.term_names))
    same_target = one.target == other.target or None in (one.target, other.target)
    alike = same_target and one.task == other.task and (shared or not one.classes)
    moved, checks = (
        moved.head(MOVED_TERMS).reset_index(drop=True),
        [(check(each), each.max_degree) for each in both],
    )
    return Comparison(
        maps[0],
        maps[1],
        difference,
        moved,
        unmatched,
        alike,
        second.classes,
        checks,
        _same_terms(one, other, shown),
    )


def _same_terms(one: Model, other: Model, names: list[str]) -> bool:
    if one.kernel.is_learned or other.kernel.is_learned:
        return (
            one.kernel.is_learned == other.kernel.is_learned
            and one.link.is_logarithmic == other.link.is_logarithmic
        )
    own, theirs = (pd.Index(model.term_names).get_indexer(names) for model in (one, other))
    shift = np.abs(one.scaler.center[own] - other.scaler.center[theirs]) / one.scaler.scale[own]
    return bool(np.all(shift < 0.1)) and one.kernel.is_radial == other.kernel.is_radial


def _values(expansion: Expansion, terms: list[tuple[str, ...]], measure: str) -> Floats:
    """Zero for a term with a feature that the model does not have."""
    number = {name: position for position, name in enumerate(expansion.model.term_names)}
    known = [row for row, term in enumerate(terms) if all(name in number for name in term)]
    factors = np.full((len(known), max(map(len, terms), default=0)), NO_FACTOR)
    for place, row in enumerate(known):
        factors[place, : len(terms[row])] = sorted(number[name] for name in terms[row])
    values = np.zeros(len(terms))
    values[known] = expansion.at(factors, measure)
    return values if has_signs(expansion.model, measure) else np.abs(values)
