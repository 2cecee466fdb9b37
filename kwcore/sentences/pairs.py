"""Which pairs interact, and whether that is more than noise."""

from functools import partial

import pandas as pd

from kwcore.analysis.trust.contrasts import Split, is_reversal
from kwcore.analysis.trust.importance import Importance
from kwcore.analysis.trust.pair_tests import MAX_FOUND, FoundPair, PairTests
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset
from kwcore.model.model import ClassPair, Model
from kwcore.space.terms import term_name
from kwcore.views.parts.digits import digits_for, percent, plain_number
from kwcore.views.parts.phrases import MAX_NAMED, contest, named
from kwcore.views.parts.wording import class_text, mark


def found_sentence(tests: PairTests, model: Model, classes: ClassPair) -> str:
    scope = f" for {contest(classes)}" if classes is not None and len(model.classes) > 2 else ""
    if tests.table.empty:
        why = tests.obstacle or "No two columns vary together in enough rows."
        return f"No pair could be tested{scope}. {why}"
    if not tests.found:
        return f"No pair was found{scope}: as far as these rows show, each column acts on its own."
    count = "At least " * (len(tests.found) >= MAX_FOUND) + counted(len(tests.found), "pair")
    names = named([term_name(pair.features) for pair in tests.found])
    return f"{count} {'acts' if len(tests.found) == 1 else 'act'} together{scope}: {names}."


def method_sentences(tests: PairTests, model: Model) -> list[str]:
    rows = f"{'a sample of ' * tests.sampled}{tests.rows:,} rows"
    among = f" among {tests.columns:,} of the {len(model.schema.inputs):,} columns"
    return [
        f"{counted(len(tests.table), 'pair')}{among * (tests.columns < len(model.schema.inputs))}, tested on "
        f"{rows} against a model in which every column acts on its own, in any shape. With no true pair, "
        "about one table in fifty shows one. The tests read the data, so your settings play no part.",
        "A pair that is not found may be too weak, or too rare, for these rows. One that is found need not "
        "be a cause." + " Classes are compared in odds, not in shares." * bool(model.classes),
    ]


def observed_name(model: Model, classes: ClassPair) -> str:
    """What the mean of the target is called."""
    return f"mean {mark(model.target)}" if classes is None else f"share of {class_text(model, classes[1])}"


def pair_sentence(pair: FoundPair, model: Model, classes: ClassPair) -> str:
    if (contrast := pair.contrast) is None:
        return f"The effect of {mark(pair.features[0])} depends on {mark(pair.features[1])}."
    first, second, changes = mark(contrast.first.column), mark(contrast.second.column), contrast.changes
    how, side = (
        ("reversed", 1) if is_reversal(changes) else ("larger", int(abs(changes[1]) > abs(changes[0])))
    )
    said = f"The effect of {first} is {how} where {second} is {_split_text(contrast.second)[side]}."
    if (means := contrast.means) is None:
        return said
    told = percent if classes is not None else partial(plain_number, digits=digits_for(means) - 1)
    there, elsewhere = (list(map(told, means[:, k])) for k in (side, 1 - side))
    before, after = _split_text(contrast.first)
    return (
        f"{said} There, the {observed_name(model, classes)} is {there[0]} if {first} is {before}, and "
        f"{there[1]} if it is {after}; elsewhere, {elsewhere[0]} and {elsewhere[1]}."
    )


def split_labels(split: Split) -> tuple[str, str]:
    """The rows that do not meet the condition, and those that do."""
    match split.kind, [bound if isinstance(bound, str) else plain_number(bound) for bound in split.bounds]:
        case "present", _:
            return "absent", "present"
        case "is", [level]:
            return f"not {level}", level
        case "is", [other, level]:
            return other, level
        case "above", [middle]:
            return f"up to {middle}", f"above {middle}"
        case _, bounds:
            return "between {} and {}".format(*bounds), "below {} or above {}".format(*bounds)


def _split_text(split: Split) -> tuple[str, ...]:
    labels = split_labels(split)
    return tuple(map(mark, labels)) if split.kind == "is" else labels


def use_sentence(pair: FoundPair, strength: float, share: float) -> str:
    if pair.is_missed(share):
        return f"Your model has missed this pair (strength {strength:.3g}). A more flexible one may learn it."
    return f"Your model uses this pair, with a strength of {strength:.3g}."


def twin_sentences(pair: FoundPair) -> list[str]:
    twins = named([term_name(twin) for twin in pair.twins])
    return [f"The data can hardly tell it from {twins}, which may be the true pair."] * bool(twins)


def verdict_sentence(tests: PairTests, first: str, second: str) -> str:
    """What the tests say of one pair."""
    for pair in tests.found:
        if any({first, second} == set(twin) for twin in pair.twins):
            return (
                f"The data can hardly tell this pair from {mark(term_name(pair.features))}, which was found."
            )
    if {(first, second), (second, first)}.isdisjoint(tests.table.features):
        return "This pair was not tested, so the pictures may show only noise."
    return "This pair was not found in the data, so the pictures may show only noise."


def importance_sentence(importance: Importance) -> str:
    leading = importance.table[importance.table.matters]
    if leading.empty:
        return "No single column is shown to matter: shuffling any one costs the model no more than noise."
    first, *others = leading.column[:MAX_NAMED]
    return f"{mark(first)} matters most to the model" + (f", then {named(others)}." if others else ".")


def stand_in_sentences(importance: Importance) -> list[str]:
    covered, groups = set(), []
    for column, correlated_with in zip(
        importance.table.column, importance.table.correlated_with, strict=True
    ):
        if correlated_with and column not in covered:
            covered |= set(correlated_with)
            groups.append(f"{mark(column)} with {named(correlated_with)}")
    lead = "Columns that stand in for one another share their credit in ways that the data cannot settle"
    return [f"{lead}: {'; '.join(groups[:MAX_NAMED])}."] if groups else []


def stability_sentence(stable: pd.DataFrame) -> str:
    products = stable[stable.stable & (stable.features.map(lambda features: len(set(features))) > 1)]
    if products.empty:
        return "No product of two columns keeps its weight over refits. A pair can be real all the same."
    twinned = next((term for term in products.head(MAX_NAMED).itertuples() if term.twins), None)
    twins = f" Correlated twins of {mark(twinned.term)}: {named(twinned.twins)}." if twinned else ""
    return f"Stable over refits on halves of the rows: {named(list(products.term))}.{twins}"


def strength_sentence(strengths: pd.Series, model: Model) -> str:
    if strengths.empty or model.kernel.last_degree == 1 or not strengths.iloc[0]:
        return "This model has no interactions: each column acts on its own."
    return (
        f"The model's strongest interaction is {mark(strengths.index[0])}, with a strength of "
        f"{strengths.iloc[0]:.3g}. That describes the model, and is not tested against data."
    )


def background_sentence(size: int, data: Dataset, seed: int, is_data: bool) -> str:
    rows = f"all {size:,}" if size == len(data) else f"{size} of the {len(data):,}"
    drawn = "" if size == len(data) else f", drawn with seed {seed}"
    remedy = (
        "" if is_data else " Support vectors are unusual rows; add the model's data for a fairer picture."
    )
    return f"Exact for a background of {rows} {'rows' if is_data else 'support vectors'}{drawn}.{remedy}"
