"""Which weights keep their sign when the model is fitted again on other rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from kwcore.analysis.effects.columns import choose_columns
from kwcore.analysis.trust.control import control_rows
from kwcore.analysis.trust.refits import REFITS, draw_halves, refit_coefficients
from kwcore.analysis.trust.resampling import chosen_pair, of_pair, shortage, strata_of
from kwcore.analysis.trust.twins import find_twins
from kwcore.analysis.validation.folds import folding_for, kept_together
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError, require_whole
from kwcore.model.cut import degrees_with_terms
from kwcore.model.expansion import expand
from kwcore.model.fitting import fit, prepare
from kwcore.model.model import ClassPair, Decision, Model
from kwcore.model.settings import settings_for
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, batches, dense, is_sparse
from kwcore.space.kernels import Kernel, require_kernel
from kwcore.space.summation import term_count
from kwcore.space.terms import count_terms, terms_between
from kwcore.space.tiles import products
from kwcore.space.weights import weight_factors
from kwcore.svm.objective import Objective

LEVEL = 0.05
CONTROL_TOLERANCE = 0.02
# A weight that shrinks below this share in the control was mostly standing in for a curve.
MIN_KEPT = 1 / 3
MIN_ROWS = 20
MIN_IN_CLASS = 5
MAX_TERMS = 20_000
MODEST_CUBIC_TERMS = 5000
_STAGE = "Refitting on halves of the rows"


def stability(
    data: Dataset,
    kernel: Kernel,
    classes: ClassPair = None,
    seed: int = 0,
    *,
    columns: Sequence[str] | None = None,
    group: str | None = None,
    in_order: bool = False,
    **train_options: Any,
) -> pd.DataFrame:
    """A band for each low-degree term's weight, from refits on random halves of the rows.

    Columns: term, features, degree, weight (the full model's), mean, low, high, stable, twins. A term
    is stable if its band leaves out zero; one that joins columns must do so in a control model too.
    Of more than MAX_TERMS terms, the heaviest are returned, or those within `columns`. The halves keep
    the rows of each `group` together, or with `in_order` blocks of consecutive rows.

    >>> found = kwcore.stability(kwcore.read_data("planted.csv"), kwcore.Polynomial())
    >>> found.term[found.stable].iloc[0]
    'heat × pressure'
    """
    seed, settings = require_whole("seed", seed, 0, 2**32), settings_for(data, **train_options)
    if settings.task == "one-class":
        raise InputError(
            "A one-class model has no target to test its terms against; choose a target to predict."
        )
    everything = settings.examples(data)
    pair = chosen_pair(everything, classes)
    examples = of_pair(everything, pair and (min(pair), max(pair)))
    if reason := shortage(examples, MIN_ROWS, MIN_IN_CLASS):
        raise InputError(reason)
    features = None if columns is None else np.sort(choose_columns(examples.schema, columns).features)

    report(0, 2 * REFITS, "Fitting the model on all rows")
    model = fit(everything, require_kernel(kernel), settings)
    decision, problem = model.decision(classes), prepare(everything, settings)
    degrees = _degrees(decision)
    factors = _terms(model, decision, degrees, features)
    weight = _weights(model.kernel, decision.vectors, decision.coefficients[None], factors)[0]

    objective = settings.objective(everything.targets, everything.classes)
    if pair and objective.class_weights:
        objective = replace(objective, class_weights=tuple(objective.class_weights[k] for k in sorted(pair)))
    if settings.svm_type == "nu-svc":
        # The same model as a C-SVC. Unlike nu, C is feasible on every half and carries over to the control.
        objective = replace(objective, svm_type="c-svc", cost=float(np.abs(decision.coefficients).max()))
    rows = problem.scaler.apply(examples.raw)
    targets = (examples.targets - problem.target_center) / problem.target_scale
    unit = -1.0 if pair and pair[0] > pair[1] else problem.target_scale
    groups = kept_together(data, examples, folding_for(group, in_order))
    halves, reach = draw_halves(rows, strata_of(examples), seed, groups), _reach(decision, degrees, factors)

    def band(rows: Matrix, curves: Matrix | None, objective: Objective, done: int) -> tuple[Floats, Floats]:
        coefficients = []
        for refitted in refit_coefficients(rows, curves, targets, model.kernel, objective, halves):
            coefficients.append(unit * refitted)
            report(done + len(coefficients), 2 * REFITS, _STAGE)
        weights = _weights(model.kernel, rows, np.array(coefficients), factors)
        # Refits that agree to the last digit still say nothing about a weight below the solver's tolerance.
        least = min(settings.tolerance, 1e-3) * np.abs(weights).max(initial=0)
        return weights.mean(axis=0), np.maximum(reach * weights.std(axis=0, ddof=1), least)

    mean, margin = band(rows, None, objective, 0)
    stable = (np.abs(mean) > margin) & (mean * weight > 0)
    # A product of one column's levels only restates that column, however steady its weight.
    stable &= ~TermTable(factors, weight, weight).within_a_category(model.schema)
    owners = np.where(factors == NO_FACTOR, model.schema.owners[factors[:, :1]], model.schema.owners[factors])
    joins = (owners != owners[:, :1]).any(axis=1)
    for place in np.flatnonzero(stable & joins & ((factors != NO_FACTOR).sum(axis=1) == 2)):
        stable[place] = _can_interact(dense(rows[:, factors[place, :2]]))
    if (stable & joins).any():
        # Control weights need few digits, and a loose fit is several times quicker.
        loose = replace(objective, tolerance=CONTROL_TOLERANCE)
        control = control_rows(rows, model.kernel, objective.cost)
        stable &= ~joins | _confirmed(mean, margin, *band(*control, loose, REFITS))

    frame = TermTable(factors, weight, weight).frame(model.features).drop(columns="coefficient")
    frame = frame.assign(mean=mean, low=mean - margin, high=mean + margin, stable=stable)
    frame["twins"] = _twin_names(frame, factors, joins, rows, model.schema.owners)
    return frame.iloc[np.argsort(-np.abs(weight), kind="stable")].reset_index(drop=True)


def _confirmed(mean: Floats, margin: Floats, control_mean: Floats, control_margin: Floats) -> Mask:
    """Whether each weight keeps its sign, and enough of its size, in the control."""
    # Where curves take up the noise too, every weight shrinks, and the bands show by how much.
    shrinkage = min(1.0, control_margin.sum() / margin.sum())
    return np.sign(mean) * control_mean > np.maximum(control_margin, MIN_KEPT * shrinkage * np.abs(mean))


def _can_interact(two_features: Floats) -> bool:
    """On three points or fewer, as for two levels that exclude each other, a product is only a sum."""
    return len(np.unique(two_features[:, 0] + 1j * two_features[:, 1])) > 3


def _degrees(decision: Decision) -> list[int]:
    present = [degree for degree in degrees_with_terms(decision, decision.kernel.last_degree or 3) if degree]
    with_cubic = 2 not in present or count_terms(decision.vectors.shape[1], 3) <= MODEST_CUBIC_TERMS
    return [degree for degree in present if degree <= 2 + with_cubic] or present[:1]


def _terms(model: Model, decision: Decision, degrees: list[int], features: Ints | None) -> Ints:
    """The terms to test, as in `TermTable.factors`."""
    among = np.arange(len(model.features)) if features is None else features
    count = sum(count_terms(len(among), degree) for degree in degrees)
    if count <= MAX_TERMS:
        found = [among[terms] for degree in degrees for terms in terms_between(0, len(among), degree, count)]
        return np.vstack(
            [np.pad(t, ((0, 0), (0, degrees[-1] - t.shape[1])), constant_values=NO_FACTOR) for t in found]
        )
    if features is not None:
        raise InputError(
            f"These columns have {count:,} terms, and the limit is {MAX_TERMS:,}; name fewer columns."
        )
    return expand(model, decision.classes, degrees[-1]).largest(MAX_TERMS, degrees=degrees).factors


def _weights(kernel: Kernel, rows: Matrix, coefficients: Floats, factors: Ints) -> Floats:
    """fits × terms, from fits × rows."""
    row_weights, used = coefficients * kernel.envelope(rows), coefficients.any(axis=0)
    row_weights, rows = row_weights[:, used], rows[np.flatnonzero(used)]
    rows = sparse.csc_array(rows) if is_sparse(rows) else np.asfortranarray(rows)
    weights, degrees = np.zeros((len(row_weights), len(factors))), (factors != NO_FACTOR).sum(axis=1)
    for degree in np.unique(degrees):
        places, a = np.flatnonzero(degrees == degree), kernel.series(int(degree))[-1]
        for part in batches(len(places), rows.shape[0]):
            terms = factors[places[part], :degree]
            weights[:, places[part]] = weight_factors(a, terms) * dense(row_weights @ products(rows, terms))
    return weights


def _reach(decision: Decision, degrees: list[int], factors: Ints) -> Floats:
    """How many standard deviations a band reaches: t, corrected for all terms up to degree 2, or its own."""
    counts = np.zeros(max(degrees[-1], 2) + 1)
    counts[degrees] = [term_count(decision.vectors, degree) for degree in degrees]
    rivals = np.cumsum(counts)[np.maximum((factors != NO_FACTOR).sum(axis=1), 2)]
    return np.asarray(-special.stdtrit(REFITS - 1, LEVEL / 2 / np.maximum(rivals, 1)))


def _twin_names(frame: pd.DataFrame, factors: Ints, joins: Mask, rows: Matrix, owners: Ints) -> pd.Series:
    pairs = np.flatnonzero(joins & (frame.degree.to_numpy() == 2))
    wanted, names = np.flatnonzero(frame.stable.to_numpy()[pairs]), frame.term.to_numpy()[pairs]
    twins: list[tuple[str, ...]] = [()] * len(frame)
    for place, found in zip(wanted, find_twins(rows, factors[pairs, :2], owners, wanted), strict=True):
        twins[pairs[place]] = tuple(names[found])
    return pd.Series(twins, dtype=object)


def stability_table(found: pd.DataFrame) -> pd.DataFrame:
    """The columns worth showing, with the stable terms first."""
    table = found.assign(twins=found.twins.map(", ".join))
    table = table.sort_values("stable", ascending=False, kind="stable")
    return table[["term", "stable", "weight", "low", "high", "twins"]]
