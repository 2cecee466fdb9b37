"""What did you read from my file, and which rows and columns do I want?"""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kwcore.data.cells.raw_table import counted
from kwcore.data.samples import SAMPLES
from kwcore.formats.source import Source
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.store.run import Run
from kwcore.views.data.overview import table_overview
from kwcore.views.parts import wording
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from pages.controls import (
    as_number,
    best_model,
    checks,
    columns,
    new_file,
    own_runs,
    parameters,
    reading,
    shaping,
    uploads,
)
from pages.parts import charts, current, link, navigation, sections, text, visitor, waiting

ADDITIONS = {
    "ranges": ("Range file", "From svm-scale, so that rows can be given in their own units."),
    "names": ("Feature names", "One a line, or with commas between, in the order of the indices."),
    "data": ("Data", "Rows for effects, scores and explanations, and to train new models on."),
}


def work_on(run: Run) -> Job[Model] | None:
    """The fit or the search that is giving the run its model."""
    job = None if run.model is not None else visitor.runs().training(run)
    return job if job is not None and job.error is None else None


def train_button(run: Run) -> None:
    """It starts nothing while a model is on its way."""
    if run.model is not None:
        label, page = "See the weights", "weights"
    elif work_on(run) is None:
        label, page = "Train", "weights"
    else:
        label, page = "See its progress", "train" if visitor.runs().search_of(run) else "weights"
    if st.button(label, type="primary", key="train"):
        uploads.forget_unread()
        navigation.go(page, current.trained_link(run) if label == "Train" else link.params())


def show_work(run: Run) -> None:
    if (job := work_on(run)) is not None:
        runs = visitor.runs()
        doing = "Finding the best model" if runs.search_of(run) else "Training"
        waiting.follow(job, doing, job.cancel if runs.owns(run) else None)


def table_run(run: Run, top: DeltaGenerator) -> None:
    assert run.data is not None
    heading = top.container()
    with top.container():
        new_file.offer(run)
        checks.questions(run.data)
    with top.container(horizontal=True, vertical_alignment="bottom"):
        columns.target_and_task(run, run.data)
        parameters.kernel_choice(run)
        train_button(run)
        best_model.button(run, then="train")
        as_number.offer(run, columns.revise)
    with st.container():  # whatever this holds, the table of columns below keeps its place
        show_work(run)
        checks.warnings(run.data)
        reading.encoding_choice(run.data)
        checks.done(run, run.data)
        checks.offers(run, run.data)
    picture, steps = charts.beside("table", (2, 3))
    with picture:
        sections.show(table_overview(OpenRun(visitor.runs(), run, {})), heading=heading)
        if run.sample in SAMPLES:
            text.notes([SAMPLES[run.sample].look_for, SAMPLES[run.sample].credit])
    if run.data.sparse is None:
        with steps:
            shaping.show(run, run.data)
    columns.details(run, run.data)


def model_run(run: Run, top: DeltaGenerator) -> None:
    assert run.model is not None
    size = (
        f"{counted(run.model.vectors.shape[0], 'support vector')} and "
        f"{counted(len(run.model.features), 'feature')}"
    )
    with top:
        recipe = wording.recipe_line(run.recipe, True)
        text.answer(f"{wording.mark(run.main_file.name)} is a model ({recipe}) with {size}.")
    if top.button("See the weights", type="primary", key="train"):
        navigation.go("weights", next_links.new_link(run) | link.params())
    st.caption("The model alone is enough for the weights. Each of these adds to it:")
    for column, (role, (label, purpose)) in zip(st.columns(3), ADDITIONS.items(), strict=True):
        with column:
            uploads.box(label, role, partial(add, run, role))
            text.notes([f"Now: {wording.mark(run.files[role].name)}" if role in run.files else purpose])
    if run.data is not None:
        checks.warnings(run.data)
        reading.encoding_choice(run.data)
        columns.details(run, run.data)


def add(run: Run, role: str, files: list[Source]) -> None:
    options = {} if role == "data" else run.options
    link.move_to(visitor.runs().reread(run, options, {role: files[0]}).id)


navigation.guard()
run = current.run_if_any()
if run is None:
    st.title("Find what drives an outcome", anchor=False)
    st.markdown(
        "Drop a table and press **Train**. See which columns and pairs matter, by how much, and how surely."
    )
    uploads.new_files("A table (CSV, Excel, Parquet and more), LIBSVM data, a model, or a bundle")
    uploads.unread()
    st.subheader("Or start with a question", anchor=False)
    uploads.samples()
else:
    top, another = st.columns((3, 1), gap="medium")
    with another:
        uploads.new_files("Another file, or a newer one")
    uploads.unread()
    (model_run if run.imported else table_run)(run, top)
    with st.expander("Try a sample"):
        uploads.samples()
own_runs.listing()
