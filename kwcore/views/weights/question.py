"""The question that a run answers."""

from kwcore.data.samples import SAMPLES
from kwcore.views.parts.section import Question, Section
from kwcore.views.parts.wording import mark
from kwcore.workspace.open_run import OpenRun


def question(opened: OpenRun) -> Section:
    model, sample = opened.model, SAMPLES.get(opened.run.sample or "")
    if model.task == "one-class":
        yield Question("What makes a row unusual?")
    elif sample is not None and sample.target == model.target:
        yield Question(sample.question)
    else:
        yield Question(
            f"What drives {mark(model.target)}?" if model.target else "What does this model weigh?"
        )
