"""Findings as sentences for a mail, or why there are none."""

import numpy as np
import pandas as pd

from kwcore.analysis.trust.differences import Difference, Group
from kwcore.analysis.trust.findings import Findings
from kwcore.model.model import ClassPair, Model
from kwcore.sentences.pairs import pair_sentence
from kwcore.views.parts.digits import digits_for, percent, plain_number
from kwcore.views.parts.phrases import MAX_NAMED, contest, with_short_names
from kwcore.views.parts.wording import class_text, mark

NOTHING_STANDS_OUT = "No single column or pair makes a clear difference by itself."
UNTESTED = "That describes the model, and is not tested on unseen rows."
METHOD = (
    "Findings are stated only if the model beats a constant guess on rows that it has not seen. Their "
    "figures are counted in the data, with nothing else held equal, and do not show a cause. A pair is named "
    "or outlined only if a test on the data finds it; other cells may be noise."
)


def finding_sentences(findings: Findings, model: Model, classes: ClassPair) -> list[str]:
    scope = f"For {contest(classes)}: " if classes is not None and len(model.classes) > 2 else ""
    sentences = [
        _difference(each, model)
        if isinstance(each, Difference)
        else scope + pair_sentence(each, model, classes)
        for each in findings.stated
    ]
    return [with_short_names(sentence, model) for sentence in sentences]


def flaw_sentence(findings: Findings, model: Model, who: str, searched: bool) -> str:
    """`searched` is whether Find the best model chose it."""
    if findings.verdict == "no better":
        remedy = "Other settings were tried, so" if searched else "Try Find the best model; failing that,"
        return (
            f"{who} is not clearly better than a constant guess on unseen rows, so its weights may be "
            f"noise. {remedy} it takes more rows or other columns."
        )
    names = [
        class_text(model, model.classes[place]) for place in findings.missed if place < len(model.classes)
    ]
    more = f" or {len(names) - MAX_NAMED} more classes" * (len(names) > MAX_NAMED)
    return (
        f"{who} never predicts {' or '.join(names[:MAX_NAMED])}{more}, so its weights say little about "
        f"{'that class' if len(names) == 1 else 'those classes'}. "
        + _remedy_for_missed_classes(model, searched)
    )


def _remedy_for_missed_classes(model: Model, searched: bool) -> str:
    if model.settings is None:
        return "Check that the rows are scaled as in training, or train a new model on them."
    if model.svm_type == "c-svc" and model.settings.class_weights != "balanced":
        return "Set Class weights to Balanced, under More settings."
    rare = "If a class is rare, add rows of it or merge it with another on Data."
    return rare if searched else f"Try Find the best model. {rare}"


def _difference(found: Difference, model: Model) -> str:
    if found.column in model.schema.word_inputs:
        return _of_a_word(found, model)
    means = [found.high.mean, found.low.mean]
    if found.level is None:
        claim, (high, low) = (
            f"{mark(found.measured)} is higher",
            (plain_number(mean, digits_for(means) - 1) for mean in means),
        )
        high += " on average"
    else:
        is_class = found.measured == model.target
        subject = class_text(model, found.level) if is_class else mark(f"{found.measured} = {found.level}")
        claim, (high, low) = f"{subject} is more common", map(percent, means)
    there, elsewhere = f"{_rows(found.high)} ({high})", f"{_rows(found.low)} ({low})"
    return f"{claim} where {mark(found.by)} is {there} than where it is {elsewhere}."


def _of_a_word(found: Difference, model: Model) -> str:
    name, token = model.schema.word_inputs[found.column]
    column, word = mark(name), mark(f"“{token}”")
    means = np.array([found.high.mean, found.low.mean])
    if found.by != found.column:
        there, elsewhere = (f"{_rows(group)} ({percent(group.mean)})" for group in (found.high, found.low))
        return (
            f"{column} has {word} more often where {mark(found.by)} is {there} than where it is {elsewhere}."
        )
    raises = bool(found.high.rows_with)
    if model.classes:
        claim = f"{class_text(model, model.classes[raises])} is more common"
        there, elsewhere = map(percent, means if raises else 1 - means[::-1])
    else:
        claim = f"{mark(found.measured)} is {'higher' if raises else 'lower'} on average"
        there, elsewhere = (
            plain_number(mean, digits_for(means) - 1) for mean in means[:: 1 if raises else -1]
        )
    return f"{claim} where {column} has {word} ({there}) than in the other rows ({elsewhere})."


def _rows(group: Group) -> str:
    if not isinstance(span := group.rows_with, pd.Interval):
        return mark(span)
    low, high = map(plain_number, (span.left, span.right))
    if np.isinf(span.left):
        return f"{high} or less"
    return f"above {low}" if np.isinf(span.right) else f"above {low} and up to {high}"
