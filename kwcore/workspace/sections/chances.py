"""How far can the chances be relied on, and where should the threshold be?"""

from kwcore.figures.chances import calibration_chart, gains_chart
from kwcore.figures.fit import confusion_chart
from kwcore.sentences.chances import (
    brier_sentence,
    gains_sentence,
    miss_sentence,
    range_sentence,
    threshold_sentence,
)
from kwcore.views.parts.section import Beside, Note, Notice, Plot, Section, wait
from kwcore.views.parts.wording import class_text
from kwcore.workspace import row_view
from kwcore.workspace.results import Results


def pending(results: Results) -> Section:
    """For a view that can be drawn without chances, and is drawn again once they are there."""
    yield from wait(results.held_out(), "Cross-validating, for chances and held-out values", quietly=True)


def miss(results: Results) -> Section:
    """One curve cannot follow every model's decision values, and where it fails the reader must know."""
    model = results.model
    if model.classes and (scores := (yield from wait(results.chance_scores(), "Checking the chances", True))):
        yield miss_sentence(scores, class_text(model, model.classes[results.goals.read(results.params)]))


def reliability(results: Results) -> Section:
    model, percent = results.model, row_view.threshold(results.params)
    validation = yield from wait(results.held_out(), "Cross-validating, for chances", quietly=True)
    if validation.reason and not validation.metrics:
        yield Notice(f"Chances need held-out rows. {validation.reason}") if model.classes else None
    elif model.task == "regression":
        error_range = results.error_range()
        yield error_range and range_sentence(error_range)
    elif model.classes and (scores := (yield from wait(results.chance_scores(), "Checking the chances"))):
        goal = model.classes[results.goals.read(results.params)]
        others = [str(label) for label in model.classes if label != goal]
        names = [others[0] if len(others) == 1 else "(any other)", str(goal)]
        confusion = confusion_chart(scores.confusion(percent), names, f"At a threshold of {percent}%")
        yield threshold_sentence(scores, class_text(model, goal), percent)
        yield gains_sentence(scores, class_text(model, goal))
        yield Beside("threshold", Plot(confusion, "threshold"), Plot(gains_chart(scores, percent), "gains"))
        fit = [
            miss_sentence(scores, class_text(model, goal)),
            Note(brier_sentence(scores, results.can_refit)),
        ]
        yield Beside("calibration", Plot(calibration_chart(scores), "calibration"), fit)
