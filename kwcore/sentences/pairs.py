"""Which pairs interact, and whether that is more than noise."""

import pandas as pd

from kwcore.analysis.trust.verdict import Verdict
from kwcore.data.dataset import Dataset
from kwcore.model.model import ClassPair, Model
from kwcore.sentences.phrases import MAX_NAMED, contest, named, score_style
from kwcore.sentences.words import mark


def verdict_sentence(verdict: Verdict, model: Model, classes: ClassPair) -> str:
    scope = f" for {contest(classes)}" if classes is not None and len(model.classes) > 2 else ""
    if verdict.helps is None:
        return f"No verdict on pairs{scope}. {verdict.reason}"
    style = score_style(verdict.metric)
    scores = f"{verdict.metric} {verdict.with_pairs:{style}} with pairs, {verdict.additive:{style}} without"
    basis = f"two trial models, {verdict.folds} folds of {verdict.rows:,} {'sampled ' * verdict.sampled}rows"
    if verdict.helps:
        return (
            f"Pairs help{scope}: {scores}, and {verdict.loss_drop:.0%} less loss, "
            f"which is more than noise ({basis})."
        )
    return f"No gain shown from pairs{scope}: {scores}, and no drop in loss beyond noise ({basis})."


def stability_sentence(stable: pd.DataFrame) -> str:
    products = stable[stable.stable & (stable.features.map(lambda features: len(set(features))) > 1)]
    if products.empty:
        return "No interaction keeps its weight when the model is refitted on halves of the rows."
    twinned = next((term for term in products.head(MAX_NAMED).itertuples() if term.twins), None)
    twins = f" Correlated twins of {mark(twinned.term)}: {named(twinned.twins)}." if twinned else ""
    return f"Stable over refits on halves of the rows: {named(list(products.term))}.{twins}"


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
