"""What a model's score is held against, on the same folds."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from kwcore.analysis.validation.folds import Split
from kwcore.analysis.validation.held_out import HeldOut, held_out, joined
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.settings import Settings
from kwcore.model.solver_choice import SAME_PROBLEM_ROWS, solver_for
from kwcore.progress import report
from kwcore.space.arrays import Floats, dense
from kwcore.space.kernels import Linear


def linear_model(examples: Examples, splits: Sequence[Split], settings: Settings) -> HeldOut:
    """An SVM with C = 1 on standardised features. Of `settings`, it takes only the class weights."""
    plain = Settings("c-svc" if examples.classes else "epsilon-svr", class_weights=settings.class_weights)
    if len(examples) > SAME_PROBLEM_ROWS:  # with the hinge loss, it would take longer than most other models
        plain = plain.changed(loss="squared")
        plain = plain.changed(solver=solver_for(examples, len(examples), Linear(), plain).name)
    return held_out(examples, splits, Linear(), plain, "Linear model, fold")


def constant_guess(examples: Examples, splits: Sequence[Split]) -> HeldOut:
    """The commonest class, or the mean, of each fold's training rows."""
    folds, count = [], len(examples.classes)
    for train, test in splits:
        seen = examples.targets[train]
        guess = np.bincount(seen.astype(np.int64)).argmax() if count else seen.mean()
        folds.append(
            _fold(examples.take(test), np.full(len(test), float(guess)), np.zeros((len(test), count)))
        )
    return joined(folds)


def boosting(examples: Examples, splits: Sequence[Split], settings: Settings) -> HeldOut:
    """scikit-learn's HistGradientBoosting as it comes, but balanced if `settings` are."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    if examples.schema.sparse:
        raise InputError("Gradient boosting takes no sparse rows.")
    folds, rows = [], dense(examples.raw)
    for number, (train, test) in enumerate(splits):
        report(number, len(splits), "Gradient boosting")
        by_class = np.full((len(test), len(examples.classes)), np.nan)
        balanced = "balanced" if settings.class_weights == "balanced" else None
        kind = (
            partial(HistGradientBoostingClassifier, class_weight=balanced)
            if examples.classes
            else HistGradientBoostingRegressor
        )
        try:
            trees = kind(random_state=0).fit(rows[train], examples.targets[train])
        except ValueError as error:
            raise InputError(f"Gradient boosting cannot take these rows: {error}") from None
        if examples.classes:
            by_class[:, trees.classes_.astype(np.int64)] = np.log(trees.predict_proba(rows[test]) + 1e-300)
        folds.append(_fold(examples.take(test), trees.predict(rows[test]), by_class))
    return joined(folds)


def _fold(test: Examples, predicted: Floats, by_class: Floats) -> HeldOut:
    """`by_class` is higher for a likelier class."""
    decisions = [by_class[:, b] - by_class[:, a] for a, b in combinations(range(len(test.classes)), 2)]
    folds = np.zeros(len(test), dtype=np.int64)
    return HeldOut(
        test.positions,
        folds,
        test.targets,
        predicted,
        np.column_stack(decisions or [predicted]),
        len(test.classes),
    )
