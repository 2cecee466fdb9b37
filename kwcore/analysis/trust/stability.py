"""Which weights keep their sign when the model is fitted again on other rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from kwcore.analysis.terms.ranking import mixes_columns
from kwcore.analysis.terms.text import are_common
from kwcore.analysis.trust.pair_tests import PairSearch
from kwcore.analysis.trust.resampling import REFITS, chosen_pair, draw_halves, of_pair, require_rows
from kwcore.analysis.trust.twins import find_twins
from kwcore.analysis.validation.folds import folding_for, with_units
from kwcore.data.columns.scaler import RESHAPING_OPTIONS
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.display import shows_progress
from kwcore.errors import InputError, require_whole
from kwcore.model.columns import choose_columns
from kwcore.model.expansion import expand
from kwcore.model.fitting import fit
from kwcore.model.model import ClassPair, Model
from kwcore.model.series.cut import degrees_with_terms
from kwcore.model.series.decision import SeriesDecision, series_of
from kwcore.model.series.expansion import SeriesExpansion
from kwcore.model.settings import settings_for
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, batches, dense
from kwcore.space.kernels import Kernel, require_kernel
from kwcore.space.presence import repeats_a_binary
from kwcore.space.summation import term_count
from kwcore.space.terms import count_terms, terms_between

LEVEL = 0.05
MAX_TERMS = 20_000
MODEST_CUBIC_TERMS = 5000
_MAX_POOL_ROWS = 40_000
STABLE, NOT_FOUND, NOT_TESTED = "stable", "not stable: no interaction found", "not tested"


@shows_progress
def stability(
    data: Dataset,
    kernel: Kernel,
    classes: ClassPair = None,
    seed: int = 0,
    *,
    columns: Sequence[str] | None = None,
    group: str | None = None,
    in_order: bool | None = None,
    **train_options: Any,
) -> pd.DataFrame:
    """A band for each low-degree term's weight, from 40 refits on random halves of the rows.

    A term is stable if its band leaves out zero; one that joins columns must also pass `pair_tests`.
    Half-sampling is McCarthy's (1969), "Pseudo-replication: half samples".

    Parameters
    ----------
    data, kernel, **train_options : as for `train`
    classes : (negative, positive); by default the first two
    seed : draws the halves
    columns : test only the terms within these; by default all terms, or the heaviest 20,000.
        Terms whose words fewer than five rows hold are left out.
    group, in_order : keep the rows of each group, or blocks of consecutive rows, in one half

    Returns
    -------
    DataFrame
        Heaviest first: `term`, `features`, `degree`, `weight` (the full model's), `mean` (the refits'), `low`
        and `high` (the band), `stable`, and `twins` (correlated pairs that may stand in for a stable one).

    Examples
    --------
    >>> bands = kwcore.stability(kwcore.read_data("planted.csv"), kwcore.Polynomial())
    >>> sorted(bands.query("stable and degree == 2").term)
    ['heat × pressure', 'speed × load']
    """
    seed, settings = require_whole("seed", seed, 0, 2**32 - 1), settings_for(data, **train_options)
    if settings.task == "one-class":
        raise InputError(
            "A one-class model has no target to test its terms against; choose a target to predict."
        )
    folding = folding_for(group, in_order, seed=seed)
    examples = with_units(data, settings.examples(data), folding)
    pair = chosen_pair(examples, classes)
    require_rows(of_pair(examples, pair))
    features = None if columns is None else np.sort(choose_columns(examples.schema, columns).features)
    pool = examples.sample(_MAX_POOL_ROWS, seed)
    halves = draw_halves(pool, pair, seed)

    report(0, REFITS, "Fitting the model on all rows")
    model = fit(examples, require_kernel(kernel), settings)
    decision, rows = _series_decision(model, classes), model.scaler.apply(pool.raw)
    degrees = _degrees(decision)
    factors = _terms(model, decision, degrees, features)
    factors = factors[are_common(model, factors)]
    weight = _weights(model, classes, factors)
    terms = TermTable(factors, weight, weight)
    refitted = np.array(list(_refits(model, decision, factors, pool, halves, len(examples))))
    mean, spread = refitted.mean(axis=0), refitted.std(axis=0, ddof=1)
    # Refits that agree to the last digit still say nothing about a weight below the solver's tolerance.
    least = min(settings.tolerance, 1e-3) * np.abs(refitted).max(initial=0)
    margin = np.maximum(_reach(decision, degrees, factors) * spread, least)
    # A product of one column's levels only restates that column, however steady its weight.
    stable = (np.abs(mean) > margin) & (mean * weight > 0) & ~terms.within_a_category(model.schema)
    joins = mixes_columns(terms, model.schema)
    if (doubtful := stable & joins).any():
        search = PairSearch(data, settings, classes, folding)
        stable[doubtful] = _in_the_data(factors[doubtful], rows, model.schema, search)

    frame = terms.frame(model.features).drop(columns="coefficient")
    frame = frame.assign(mean=mean, low=mean - margin, high=mean + margin, stable=stable)
    frame["twins"] = _twin_names(frame, factors, joins, rows, model.schema.owners)
    return model.directed(
        frame.iloc[np.argsort(-np.abs(weight), kind="stable")].reset_index(drop=True), classes
    )


def outcomes(tested: pd.DataFrame, terms: Sequence[str]) -> list[str]:
    """For each term: stable, not stable and why, or not tested."""
    agrees = (tested.low * tested.high > 0) & (tested.low * tested.weight > 0)
    why = np.where(agrees, NOT_FOUND, "not stable: its sign is in doubt")
    known = dict(zip(tested.term, np.where(tested.stable, STABLE, why).tolist(), strict=True))
    return [known.get(term, NOT_TESTED) for term in terms]


def stability_table(tested: pd.DataFrame) -> pd.DataFrame:
    """The columns worth showing, with the stable terms first."""
    table = tested.assign(result=outcomes(tested, tested.term), twins=tested.twins.map(", ".join))
    table = table.sort_values("stable", ascending=False, kind="stable")
    return table[["term", "result", "weight", "low", "high", "twins"]]


def _series_decision(model: Model, classes: ClassPair) -> SeriesDecision:
    series_of(model, "a test of single terms")
    decision = model.decision(classes)
    assert isinstance(decision, SeriesDecision)
    return decision


def _refits(
    model: Model,
    decision: SeriesDecision,
    factors: Ints,
    pool: Examples,
    halves: list[Ints],
    trained_rows: int,
) -> Iterator[Floats]:
    """For each half, the weights of a model that prepared its own rows, in the units of the full `model`."""
    settings, scaler = model.settings, model.scaler
    assert settings is not None
    if settings.svm_type == "nu-svc":
        # The same model as a C-SVC. Unlike nu, C is feasible on every half.
        settings = settings.changed(svm_type="c-svc", cost=float(np.abs(decision.coefficients).max()))
    # A half might take other logarithms, and its `age` would then not be the term `log age`.
    pool = replace(pool, raw=scaler.reshaping.apply(pool.raw))
    settings = settings.changed(**dict.fromkeys(RESHAPING_OPTIONS, False))
    for number, half in enumerate(halves):
        report(number, len(halves), "Refitting on halves of the rows")
        # C multiplies a sum over rows, so fewer rows need a larger C to mean the same model.
        own = settings.changed(cost=settings.cost * trained_rows / len(half))
        refit = fit(pool.take(half), model.kernel, own)
        # A sparse file's features all end at 1, and compare as they are.
        stretch = np.ones(scaler.width) if model.schema.is_all_sparse else scaler.scale / refit.scaler.scale
        units = np.where(factors == NO_FACTOR, 1, stretch[factors]).prod(axis=1)
        yield units * _weights(refit, decision.classes, factors)


def _in_the_data(factors: Ints, rows: Matrix, schema: Schema, search: PairSearch) -> Mask:
    """Whether the columns of each term interact in the data.

    A product of correlated features can stand in for the curve of one of them, and does so in every refit.
    """
    tests = search.run()
    found = {
        frozenset(pair) for each in tests[tests.found].itertuples() for pair in (each.features, *each.twins)
    }
    passed = []
    for term in (np.unique(own[own != NO_FACTOR]) for own in factors):
        names = frozenset(schema.inputs[owner] for owner in schema.owners[term])
        if len(names) > 2:
            passed.append(search.passes(names, math.comb(len(schema.inputs), len(names))))
        else:
            # On three points or fewer, as for two levels that exclude each other, a product is only a sum.
            passed.append(names in found and len(np.unique(dense(rows[:, term]), axis=0)) > 3)
    return np.array(passed)


def _degrees(decision: SeriesDecision) -> list[int]:
    present = [degree for degree in degrees_with_terms(decision, decision.kernel.last_degree or 3) if degree]
    with_cubic = 2 not in present or count_terms(decision.vectors.shape[1], 3) <= MODEST_CUBIC_TERMS
    return [degree for degree in present if degree <= 2 + with_cubic] or present[:1]


def _terms(model: Model, decision: SeriesDecision, degrees: list[int], features: Ints | None) -> Ints:
    """The terms to test, as in `TermTable.factors`."""
    among = np.arange(len(model.features)) if features is None else features
    count = sum(count_terms(len(among), degree) for degree in degrees)
    if count <= MAX_TERMS:
        found = [among[terms] for degree in degrees for terms in terms_between(0, len(among), degree, count)]
        found = [terms[~repeats_a_binary(terms, model.schema.binary_features)] for terms in found]
        return np.vstack(
            [np.pad(t, ((0, 0), (0, degrees[-1] - t.shape[1])), constant_values=NO_FACTOR) for t in found]
        )
    if features is not None:
        raise InputError(
            f"These columns have {count:,} terms, and the limit is {MAX_TERMS:,}; name fewer columns."
        )
    return expand(model, decision.classes, degrees[-1]).largest(MAX_TERMS, degrees=degrees).factors


def _weights(model: Model, classes: ClassPair, factors: Ints) -> Floats:
    expansion = SeriesExpansion(
        model, _series_decision(model, classes), model.kernel.last_degree or factors.shape[1]
    )
    parts = batches(len(factors), model.vectors.shape[0])
    return np.concatenate([np.zeros(0), *(expansion.at(factors[part], "weight") for part in parts)])


def _reach(decision: SeriesDecision, degrees: list[int], factors: Ints) -> Floats:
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
