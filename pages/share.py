"""How do I hand this to someone?"""

from functools import partial

import streamlit as st

from kwcore.errors import InputError
from kwcore.export import run_files
from kwcore.export.libsvm_files import libsvm_zip, require_libsvm
from kwcore.export.publication.files import results_report
from kwcore.export.publication.publishing import publication_of
from kwcore.export.slides.deck import slides_of
from kwcore.export.workbook import workbook_of
from kwcore.model.expansion import Expansion
from kwcore.store.model_file import file_of
from kwcore.store.run import MAX_NOTE, MAX_TITLE
from kwcore.views.shared.predictions import calibrated_model
from kwcore.workspace import reach, sharing
from kwcore.workspace.open_run import OpenRun
from pages.controls import formula, own_runs, publishing
from pages.parts import charts, current, downloads, frame, link, navigation, published, text

# A download is held in memory; the command line streams any number.
MAX_DOWNLOADED_TERMS = 2_000_000

SERVING_A_TEAM = """
Run it where colleagues can reach it, and tell it the address that they use:

```
kernel-weights --host 0.0.0.0 --public-url http://analysis.example.com:8501
```

Whoever can reach the server can then upload, and can open any link that they are given.
The manual's page on serving a team shows how to add sign-in and HTTPS.
"""


def full_link() -> str:
    st.markdown("**Full**")
    text.note(sharing.FULL_SHOWS)
    return frame.show_link(frame.last_view(), link.params(), on_page="share")


def links(opened: OpenRun) -> None:
    text.answer(f"Send a link to your view of {frame.last_view().capitalize()}, with or without the rows.")
    left, right = charts.beside("links")
    with left.container(border=True, height="stretch", key="results-link"):
        publishing.results_link(opened)
    with right.container(border=True, height="stretch", key="full-link"):
        address = full_link()
    with st.container(horizontal=True, vertical_alignment="center"):
        text.note(frame.audience(address))
        if reach.is_local(address):
            st.popover("How to serve a team", type="tertiary").markdown(SERVING_A_TEAM)


def title_and_note(opened: OpenRun) -> None:
    runs, entry = opened.runs, opened.runs.entry(opened.run)
    if not runs.owns(entry):
        st.caption("This run is someone else's. Change any parameter to get a copy of your own.")
        return
    title, note = f"title-{entry.id}", f"note-{entry.id}"
    save = link.catching_errors(
        lambda: runs.annotate(opened.run, st.session_state[title], st.session_state[note])
    )
    with st.form("about", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Title", entry.title, key=title, max_chars=MAX_TITLE, width=280)
        st.text_area("Note", entry.note, key=note, max_chars=MAX_NOTE, height="content")
        st.form_submit_button("Save title and note", on_click=save)


def files_without_rows(opened: OpenRun) -> None:
    st.subheader("Files without rows", anchor=False)
    about = "A summary for a meeting, with charts that you can edit."
    downloads.described("Slides (PowerPoint)", partial(slides_of, opened), "summary.pptx", about)
    published.offer_files(lambda: results_report(publication_of(opened)), partial(workbook_of, opened))
    text.note("These three show no more than a results-only link does.")
    formula.calculator(opened, downloads.described)


def all_weights(expansion: Expansion) -> None:
    if expansion.term_count <= MAX_DOWNLOADED_TERMS:
        about = "Every term" if expansion.exact else f"Every term to degree {expansion.max_degree}"
        about += ", also those of a single row."
        downloads.described(
            "All weights (CSV)", partial(run_files.weights_of, expansion), "weights.csv", about
        )
    else:
        count = f"Up to {expansion.term_count:,} terms are too many for a browser."
        text.note(f"{count} This streams them from the model among the LIBSVM files:")
        st.code("kernel-weights weights svm.model --all --format csv > weights.csv", language=None)


def libsvm_files(opened: OpenRun) -> None:
    try:
        require_libsvm(opened.model)
    except InputError as error:
        text.note(str(error))
        return
    about = "For svm-scale and svm-predict, with a README. They hold the rows of the data."
    downloads.described(
        "LIBSVM files (zip)",
        lambda: libsvm_zip(calibrated_model(opened), opened.run.data),
        "libsvm.zip",
        about,
    )


def files_with_rows(opened: OpenRun) -> None:
    st.subheader("Files that hold rows", anchor=False)
    about = "The results report, and charts of single rows."
    downloads.described("Full report (HTML)", partial(run_files.report_of, opened), "report.html", about)
    about = "The whole run with all its data, to drop on Data elsewhere."
    downloads.described("Bundle", partial(run_files.bundle_of, opened), "run.kwrun", about)


def files_for_programs(opened: OpenRun, expansion: Expansion) -> None:
    run, store = opened.run, opened.services.store
    formula.show(opened, expansion, downloads.described)
    all_weights(expansion)
    about = "For kwcore.load in Python. It holds rows of the data."
    downloads.described("Model", lambda: file_of(calibrated_model(opened)), "model.kwmodel", about)
    libsvm_files(opened)
    if run.sample:
        file = run.main_file
        downloads.described(
            "The sample (CSV)", lambda: store.file(file).content, file.name, "For the Python code below."
        )
    text.note("The same run in Python. Its options may quote cells.")
    st.code(run_files.snippet_of(opened), language="python", wrap_lines=True)


navigation.guard()
opened = current.opened_run(current.run())
links(opened)
publishing.preview(opened)
title_and_note(opened)
current.class_choice(opened)
expansion = current.expansion(opened)
without_rows, with_rows = charts.beside("files")
with without_rows:
    files_without_rows(opened)
with with_rows:
    files_with_rows(opened)
with st.expander("For programs: Python, SQL, LIBSVM and all weights"):
    files_for_programs(opened, expansion)
own_runs.listing()
