"""A run's scores on held-out rows, and the flaw that makes its weights misleading."""

from collections.abc import Generator
from functools import partial

from kwcore.analysis.trust.verdict import Verdict, verdict_of
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.predictions import score_model
from kwcore.analysis.validation.scores import (
    BOOSTING,
    CONSTANT_GUESS,
    LINEAR_MODEL,
    THIS_MODEL,
    Scores,
    cross_validate,
)
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.store.codec import scores_from, scores_record
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.phrases import MAX_NAMED, score_style
from kwcore.views.parts.section import Caution, Part, Section, wait
from kwcore.views.parts.wording import class_text
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Stored, Work, result

CHECKING = "Checking on held-out rows what can be said"


@result(stored=Stored("validation", scores_record, scores_from))
def cross_validation(opened: OpenRun) -> Work[Scores]:
    """The scores of a run that was trained here, with each row's held-out values."""
    recipe, (data, drawn) = opened.run.recipe, opened.sample
    return Work(partial(cross_validate, data, recipe.kernel, recipe.settings, recipe.folding, drawn))


@result()
def _imported_scores(opened: OpenRun) -> Work[Scores]:
    return Work(partial(score_model, opened.model, opened.data), runner=opened.runner_for_all_rows)


def run_scores(opened: OpenRun) -> Job[Scores]:
    if opened.run.imported:
        return _imported_scores(opened)
    if (record := opened.services.store.result(opened.run.id, "scores")) is not None:
        return Job.finished(scores_from(record))  # a search's, or from store format 1
    return cross_validation(opened)


def scores_if_any(opened: OpenRun) -> Generator[Part, None, Scores]:
    if not _can_be_scored(opened):
        return Scores()
    return (yield from wait(run_scores(opened), CHECKING, quietly=True))


def is_flawed(opened: OpenRun) -> bool:
    """As far as is known yet."""
    if not _can_be_scored(opened) or not (job := run_scores(opened)).succeeded:
        return False
    return verdict_of(job.result(), opened.model.kernel).is_flawed


def flaw(found: Verdict, opened: OpenRun, who: str = "This model") -> Part:
    return overall(Caution(flaw_sentence(found, opened.model, who, opened.search() is not None)))


def flaw_if_any(opened: OpenRun) -> Section:
    """For a view that shows the model without its score."""
    if (found := verdict_of((yield from scores_if_any(opened)), opened.model.kernel)).is_flawed:
        yield flaw(found, opened)


def _can_be_scored(opened: OpenRun) -> bool:
    return opened.run.data is not None and opened.model.task != "one-class"


def score_sentence(scores: Scores) -> str:
    if not scores.metrics:
        return f"No score. {scores.reason}"
    metric = next(iter(scores.metrics[THIS_MODEL]))
    text = {who: f"{own[metric][0]:{score_style(metric)}}" for who, own in scores.metrics.items()}
    if not scores.folds:
        found = f"{METRIC_NAMES[metric]} is {text[THIS_MODEL]} on these {scores.rows:,} rows."
        return f"{found} {scores.reason}".strip()
    rivals = {
        BOOSTING: "gradient boosting",
        LINEAR_MODEL: "a linear model",
        CONSTANT_GUESS: "a constant guess",
    }
    *first, last = (f"{text[who]} for {name}" for who, name in rivals.items() if who in text)
    others = f"{', '.join(first)} and {last}" if first else last
    score = f"{METRIC_NAMES[metric]} on held-out rows is {text[THIS_MODEL]}, against {others}."
    return f"{score} {scores.reason}".strip()


def flaw_sentence(verdict: Verdict, model: Model, who: str, searched: bool) -> str:
    """`searched` is whether Find the best model chose it."""
    if verdict.kind == "no better":
        remedy = "Other settings were tried, so" if searched else "Try Find the best model; failing that,"
        return (
            f"{who} is not clearly better than a constant guess on held-out rows, so its weights may be "
            f"noise. {remedy} it takes more rows or other columns."
        )
    names = [
        class_text(model, model.classes[place]) for place in verdict.missed if place < len(model.classes)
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
