"""Each result in a plain sentence, with users' text marked."""

from collections.abc import Sequence

import pandas as pd

from kwcore.analysis.cautions import is_centred
from kwcore.analysis.compare import Comparison
from kwcore.analysis.heatmaps import Heatmap
from kwcore.analysis.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.analysis.ranking import interactions, telling
from kwcore.analysis.scores import CONSTANT_GUESS, LINEAR_MODEL, THIS_MODEL, Scores
from kwcore.analysis.sweep import Sweep
from kwcore.analysis.sweep_views import cell_name
from kwcore.analysis.sweep_weights import SweepWeights
from kwcore.analysis.verdict import Verdict
from kwcore.data.dataset import Dataset, Label
from kwcore.data.examples import Task
from kwcore.figures.words import class_text, mark, sides_of
from kwcore.model.check import POOR_FIT, Check
from kwcore.model.cut import GOOD_FIT
from kwcore.model.expansion import Expansion
from kwcore.model.model import ClassPair, Model
from kwcore.model.term_table import TermTable
from kwcore.space.kernels import RBF

# Below this share of the largest term, a product may be no more than the solver's own error.
_WORTH_A_MENTION = 0.05
_MOST_NAMED = 3

NO_SIGMOID_SHAPLEY = (
    "A sigmoid kernel does not factor over the columns, so it has no exact Shapley values short of trying "
    "every subset of them. The waterfall of terms is exact."
)


def lead(expansion: Expansion, ranked: TermTable, measure: str) -> str:
    """What the largest interaction says, or the largest term if no interaction is worth a mention."""
    model, sides = expansion.model, sides_of(expansion.model, expansion.classes)
    joint, top = (pick(ranked, model.schema).take(slice(1)) for pick in (interactions, telling))
    if not len(top) or not top.values(measure)[0]:
        return "No feature carries any weight."
    is_joint = len(joint) and abs(joint.values(measure)[0]) >= _WORTH_A_MENTION * abs(top.values(measure)[0])
    top = joint if is_joint else top
    term, toward = top.frame(model.features).iloc[0], sides.toward(top.values(measure)[0])
    levels = [bool(model.schema.indicators[j]) for j in top.factors[0, : term.degree]]
    names = [mark(name) for name in term.features]
    if term.degree == 1:
        return (
            f"{'' if levels[0] else 'Higher '}{names[0]} pushes {toward}, with the largest {measure} of all."
        )
    if isinstance(model.kernel, RBF) or term.degree > 2 or not is_joint or not is_centred(model):
        among = "Among products of different columns" if is_joint else "Of all terms"
        return f"{among}, {mark(term.term)} has the largest {measure}. Where it is high, it pushes {toward}."
    if all(levels):
        return f"{names[0]} and {names[1]} together push {toward}, beyond their separate effects."
    if any(levels):
        level, amount = names if levels[0] else names[::-1]
        return f"With {level}, higher {amount} pushes more {toward} than it does otherwise."
    return (
        f"{names[0]} and {names[1]} on the same side of their averages push {toward}, "
        "beyond their separate effects."
    )


def check_sentence(check: Check, cut: int) -> str:
    where = f"{len(check.model_values):,} {'rows' if check.on_data else 'support vectors'}"
    error = f"{check.largest_error:.2g}"
    if check.quality == "exact":
        return f"Exact: on {where}, the terms give the model's own decision values to within {error}."
    if check.exact:
        return (
            f"Do not trust these weights: on {where}, "
            f"rounding takes their sum up to {error} from the model's "
            "own decision values. Scale the features."
        )
    fit = f"{check.r2:.4f}" if check.r2 > -10 else "far below 0"
    kept = "" if check.kept is None else f", {check.kept:.1%} of ‖w‖² kept"
    figures = f"cut at degree {cut}; on {where}, R² {fit}, largest error {error}{kept}"
    if check.quality == "poor":
        return (
            f"These terms do not describe the model ({figures}). Raise the cut, lower gamma or scale the "
            "features. Interactions and Explain work from the model itself, and stay exact."
        )
    return f"{'A close' if check.quality == 'good' else 'Only a rough'} approximation: {figures}."


def verdict_sentence(verdict: Verdict, model: Model, classes: ClassPair) -> str:
    scope = f" for {_contest(classes)}" if classes is not None and len(model.classes) > 2 else ""
    if verdict.helps is None:
        return f"No verdict on pairs{scope}. {verdict.reason}"
    style = _score_style(verdict.metric)
    scores = f"{verdict.metric} {verdict.with_pairs:{style}} with pairs, {verdict.additive:{style}} without"
    basis = f"{verdict.folds} folds of {verdict.rows:,} {'sampled ' * verdict.sampled}rows"
    if verdict.helps:
        return (
            f"Pairs help{scope}: {scores}, and {verdict.loss_drop:.0%} less loss, "
            f"which is more than noise ({basis})."
        )
    return f"No gain shown from pairs{scope}: {scores}, and no drop in loss beyond noise ({basis})."


def _contest(classes: Sequence[Label]) -> str:
    return f"{mark(classes[1])} against {mark(classes[0])}"


def _score_style(metric: str | None) -> str:
    """An error is in the target's units, which may be tiny or huge."""
    if metric in LOWER_IS_BETTER:
        return ".4g"
    return ".1%" if metric in ("accuracy", "balanced_accuracy") else ".3f"


def stability_sentence(stable: pd.DataFrame) -> str:
    products = stable[stable.stable & (stable.features.map(lambda features: len(set(features))) > 1)]
    if products.empty:
        return "No interaction keeps its weight when the model is refitted on halves of the rows."
    twinned = next((term for term in products.head(_MOST_NAMED).itertuples() if term.twins), None)
    twins = f" Correlated twins of {mark(twinned.term)}: {_named(twinned.twins)}." if twinned else ""
    return f"Stable over refits on halves of the rows: {_named(list(products.term))}.{twins}"


def _named(terms: Sequence[str]) -> str:
    more = f" and {len(terms) - _MOST_NAMED} more" if len(terms) > _MOST_NAMED else ""
    return ", ".join(map(mark, terms[:_MOST_NAMED])) + more


def score_sentence(scores: Scores) -> str:
    if not scores.metrics:
        return f"No score. {scores.reason}"
    metric = next(iter(scores.metrics[THIS_MODEL]))
    text = {who: f"{own[metric][0]:{_score_style(metric)}}" for who, own in scores.metrics.items()}
    if not scores.folds:
        return f"{METRIC_NAMES[metric]} is {text[THIS_MODEL]} on these {scores.rows:,} rows."
    others = [f"{text[who]} for a {who.lower()}" for who in (LINEAR_MODEL, CONSTANT_GUESS) if who in text]
    return f"{METRIC_NAMES[metric]} on unseen rows is {text[THIS_MODEL]}, against {' and '.join(others)}."


def label_text(model: Model, label: object) -> str:
    """A prediction, as part of a sentence."""
    if model.task == "one-class":
        return "an inlier" if label == 1 else "an outlier"
    return class_text(model, label)


def heatmap_notes(heatmap: Heatmap, expansion: Expansion) -> list[str]:
    notes, kernel = [], expansion.model.kernel
    if len(heatmap.names) < heatmap.feature_count:
        notes.append(f"These are the {len(heatmap.names)} strongest of {heatmap.feature_count:,} features.")
    if heatmap.kind == "gathered":
        degrees = " and ".join(map(str, expansion.degrees[:3])) + ", …" * (len(expansion.degrees) > 3)
        notes.append(
            f"With coef0 0 this kernel has only terms of degree {degrees}, "
            "so no pair has a weight of its own. "
            "Each cell gathers the terms that hold both features. Set coef0 to 1 to get degree-2 terms."
        )
    elif kernel.last_degree == 1:
        notes.append(
            "A linear model has no products, so every pair is zero. Choose a polynomial kernel for pairs."
        )
    elif heatmap.kind == "pairs" and 2 not in expansion.degrees:
        notes.append(
            f"Up to degree {expansion.max_degree}, this series has no products. Raise the cut to see some."
        )
    if isinstance(kernel, RBF):
        notes.append(
            "An RBF product is no evidence of an interaction, since it also offsets the kernel's bell shape. "
            "Interactions measures pairs directly."
        )
    return notes


def share_notes(check: Check) -> list[str]:
    shares = (
        [] if check.shares is None else [(k, share) for k, share in enumerate(check.shares) if share >= 0.005]
    )
    return (
        [f"Share of ‖w‖²: {', '.join(f'{share:.0%} at degree {k}' for k, share in shares)}."]
        if shares
        else []
    )


def row_sentence(model: Model, classes: ClassPair, who: str, predicted: object, value: float) -> str:
    if model.task == "regression":
        return (
            f"For {who}, the model predicts {mark(model.target) + ' = ' if model.target else ''}{value:.5g}."
        )
    sides = sides_of(model, classes)
    sign = f"above 0 means {sides.positive}" + f" rather than {sides.negative}" * (len(model.classes) > 2)
    return (
        f"For {who}, the model predicts {label_text(model, predicted)}: "
        f"the decision value is {value:+.4g} ({sign})."
    )


def strength_sentence(strengths: pd.Series, model: Model) -> str:
    if strengths.empty or model.kernel.last_degree == 1 or not strengths.iloc[0]:
        return "This model has no interactions: each column acts on its own."
    return (
        f"The model's strongest interaction is {mark(strengths.index[0])}, "
        f"with a strength of {strengths.iloc[0]:.3g}."
    )


def background_sentence(size: int, data: Dataset, seed: int, is_data: bool) -> str:
    rows = f"all {size:,}" if size == len(data) else f"{size} of the {len(data):,}"
    drawn = "" if size == len(data) else f", drawn with seed {seed}"
    remedy = (
        "" if is_data else " Support vectors are unusual rows; add the model's data for a fairer picture."
    )
    return f"Exact for a background of {rows} {'rows' if is_data else 'support vectors'}{drawn}.{remedy}"


def summary_sentence(values: pd.DataFrame) -> str:
    sizes = values.abs().mean()
    return (
        f"Over {len(values)} rows, {mark(sizes.idxmax())} moves the result most: "
        f"by {sizes.max():.3g} on average."
    )


def sweep_sentence(sweep: Sweep) -> str:
    if sweep.best is None:
        return f"No score. {sweep.plan.no_score}" if sweep.plan.no_score else "No model has a score yet."
    score = f"{sweep.scores.score[sweep.best]:{_score_style(sweep.metric)}}"
    return (
        f"{METRIC_NAMES[sweep.metric]} is best at {cell_name(sweep.plan, sweep.best)}: {score}. "
        "Having been picked as the best, that score is optimistic."
    )


def persistence_sentence(persistent: pd.DataFrame, models: int) -> str:
    among = f"all {models} models that are within one standard error of the best"
    if models == 1:
        among = "the best model, with no other within one standard error of it"
    if persistent.empty:
        return f"No term leads in {among}: here the explanation depends on the parameters."
    return f"Leading in {among}: {_named(list(persistent.term))}."


def comparison_warnings(comparison: Comparison, measure: str) -> list[str]:
    found = [
        f"{who} run: {check_sentence(check, cut)}"
        for who, (check, cut) in zip(("This", "The other"), comparison.checks, strict=True)
        if check.quality in ("poor", "rough")
    ]
    if not comparison.same_question:
        found.append(
            "The two models predict different things, so their signs and sizes need not mean the same."
        )
    if measure != "effect":
        found.append(
            f"A {measure} is in other units under another kernel, gamma or scaling. Compare by effect."
        )
    if not comparison.same_terms:
        found.append(
            "The models centre their features differently, or only one is RBF, so the same behaviour can be "
            "shared out differently among their terms. Pair strengths, on Interactions, do compare."
        )
    if comparison.unmatched:
        found.append(f"{comparison.unmatched:,} features are in one model only, and not in the heatmaps.")
    return found


def moved_sentence(comparison: Comparison, measure: str) -> str:
    if comparison.moved.empty or not comparison.moved.change[0]:
        return "The two models have the same terms."
    top = comparison.moved.iloc[0]
    return (
        f"The {measure} of {mark(top.term)} moves most: "
        f"from {top['first']:.3g} here to {top['second']:.3g} in the other run."
    )


def series_warnings(weights: SweepWeights, cells: list[int]) -> list[str]:
    if (fit := weights.worst_fit(cells)) is None or fit >= GOOD_FIT:
        return []
    how = "do not describe every model here" if fit < POOR_FIT else "are only a rough approximation"
    figure = f"{fit:.2f}" if fit > 0 else "below 0"
    return [f"These terms {how}: cut at degree {weights.cut}, the series has an R² as low as {figure}."]


def class_pair_notes(expansion: Expansion) -> list[str]:
    """With many classes, the first pair may well be the two rarest."""
    model = expansion.model
    if expansion.classes is None or len(model.classes) <= 2:
        return []
    largest = model.class_pairs[model.dual.coefficients.count_nonzero(axis=1).argmax()]
    assert largest is not None
    hint = "" if set(largest) == set(expansion.classes) else f"; {_contest(largest)} has the most"
    notes = [
        f"This is one of {len(model.class_pairs)} decisions: {_contest(expansion.classes)}, which rests on "
        f"{len(expansion.decision.coefficients):,} support vectors{hint}. Choose another under Classes."
    ]
    if model.settings is not None and not isinstance(model.classes[0], str):
        notes.append("If the target is a rating or an amount, predict it as a quantity on Data.")
    return notes


def task_notes(data: Dataset, task: Task) -> list[str]:
    """A few whole numbers are taken for classes, though they may be a rating."""
    if task != "classification" or data.target is None:
        return []
    answers = data.table[data.target]
    if not pd.api.types.is_float_dtype(answers) or (count := answers.nunique()) <= 2:
        return []
    return [
        f"Each of the {count:,} values of {mark(data.target)} is a class; any two have their own weights. "
        "For a rating or an amount, choose A quantity: it gives one heatmap for all rows."
    ]


def other_contest_sentence(classes: Sequence[Label], closest: Sequence[Label]) -> str:
    return (
        f"The decision {_contest(classes)} does not involve the class that won. "
        f"Its closest contest is {_contest(closest)}."
    )
