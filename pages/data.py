"""What did you read from my file?"""

from functools import partial

import streamlit as st

from kwcore.data.raw_table import counted
from kwcore.data.samples import SAMPLES
from kwcore.formats.source import Source
from kwcore.sentences import words
from kwcore.sentences.classes import task_notes
from kwcore.store.run import Run
from kwcore.workspace import view
from pages.parts import columns, current, link, navigation, own_runs, text, uploads, visitor

ADDITIONS = {
    "ranges": ("Range file", "From svm-scale, so that rows can be given in their own units."),
    "names": ("Feature names", "One a line, or with commas between, in the order of the indices."),
    "data": ("Data", "Rows for effects, scores and explanations, and to train new models on."),
}


def table_run(run: Run) -> None:
    assert run.data is not None
    size = f"{counted(len(run.data), 'row')} and {counted(len(run.data.features), 'column')} to learn from"
    text.answer(f"{words.mark(run.data.name)} has {size}.")
    if run.sample in SAMPLES:
        text.notes([SAMPLES[run.sample].look_for, SAMPLES[run.sample].credit])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns.target_and_task(run, run.data)
        if st.button("Train" if run.model is None else "See the weights", type="primary", key="train"):
            uploads.forget_unread()
            navigation.go("weights", link.params() if run.model else view.new_link(visitor.runs().train(run)))
    text.notes(task_notes(run.data, run.recipe.settings.task))
    columns.details(run, run.data)


def model_run(run: Run) -> None:
    assert run.model is not None
    size = (
        f"{counted(run.model.vectors.shape[0], 'support vector')} and "
        f"{counted(len(run.model.features), 'feature')}"
    )
    text.answer(
        f"{words.mark(run.main_file.name)} is a model ({words.recipe_line(run.recipe, True)}) with {size}."
    )
    if st.button("See the weights", type="primary", key="train"):
        navigation.go("weights", view.new_link(run) | link.params())
    st.caption("The model alone is enough for the weights. Each of these adds to it:")
    for column, (role, (label, purpose)) in zip(st.columns(3), ADDITIONS.items(), strict=True):
        with column:
            uploads.box(label, role, partial(add, run, role))
            text.notes([f"Now: {words.mark(run.files[role].name)}" if role in run.files else purpose])
    if run.data is not None:
        columns.details(run, run.data)


def add(run: Run, role: str, files: list[Source]) -> None:
    options = {} if role == "data" else run.options
    link.replace({"run": visitor.runs().reread(run, options, {role: files[0]}).id})


navigation.guard()
run = current.run_if_any()
if run is None:
    st.title("See what a kernel SVM relies on", anchor=False)
    st.markdown(
        "Drop a file and press **Train**. A heatmap shows which features, and which pairs, carry the weight."
    )
uploads.new_files()
if run is not None:
    (model_run if run.imported else table_run)(run)
st.subheader("Or try a sample", anchor=False)
uploads.samples()
own_runs.listing()
