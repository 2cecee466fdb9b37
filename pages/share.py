"""How do I hand this to someone?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kwcore.export.libsvm_files import libsvm_zip
from kwcore.export.tables import weights_csv
from kwcore.model.expansion import Expansion
from kwcore.workspace import exports, reach
from kwcore.workspace.results import Results
from kwcore.workspace.runs import MAX_NOTE, MAX_TITLE
from kwcore.workspace.workbook import workbook_of
from pages.parts import current, formula, frame, link, navigation, own_runs, text

# Streamlit holds a download in memory; the command line streams any number.
MAX_DOWNLOADED_TERMS = 2_000_000

SERVING_A_TEAM = """
Run it where colleagues can reach it, and tell it the address that they use:

```
kernel-weights --host 0.0.0.0 --public-url http://analysis.example.com:8501
```

There is no sign-in: whoever can reach the server can upload, and can open any link that they are given.
For sign-in and HTTPS, leave the server on 127.0.0.1 behind a reverse proxy such as nginx, which may serve
it under a path, and give the proxy's address as `--public-url`.
The manual's page on sharing has a configuration.
"""


def title_and_note(results: Results) -> None:
    runs, entry = results.runs, results.runs.entry(results.run)
    if not runs.owns(entry):
        st.caption("This run was made in another browser. Change any parameter to get a copy of your own.")
        return
    title, note = f"title-{entry.id}", f"note-{entry.id}"
    save = link.acting(lambda: runs.annotate(results.run, st.session_state[title], st.session_state[note]))
    with st.form("about", border=False):
        st.text_input("Title", entry.title, key=title, max_chars=MAX_TITLE)
        st.text_area("Note", entry.note, key=note, max_chars=MAX_NOTE, height=80)
        st.form_submit_button("Save title and note", on_click=save)


def offer(label: str, make: str | Callable[[], bytes | str], name: str, about: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(label, make, name, on_click="ignore", icon=":material/download:", width=220)
        text.note(about)


def files(results: Results, expansion: Expansion) -> None:
    about = "One page that works offline, with the views in this link and no raw rows. It can take a minute."
    offer("Report (HTML)", partial(exports.report_of, results), "report.html", about)
    about = "Summary, terms, pairs and scores for Excel, without rows."
    offer("Workbook (xlsx)", partial(workbook_of, results), "results.xlsx", about)
    about = "For svm-scale and svm-predict. Support vectors are rows of your data."
    offer("LIBSVM files (zip)", partial(libsvm_zip, results.model, results.run.data), "libsvm.zip", about)
    if results.run.sample:
        file = results.run.main_file
        offer(
            "The sample (CSV)",
            lambda: results.runs.services.store.file(file).content,
            file.name,
            "For the snippet below.",
        )
    if expansion.term_count <= MAX_DOWNLOADED_TERMS:
        cut = "" if expansion.exact else f", to degree {expansion.max_degree}"
        offer(
            "All weights (CSV)",
            lambda: b"".join(weights_csv(expansion)),
            "weights.csv",
            f"Every term of this decision{cut}.",
        )
    else:
        text.note(
            f"Up to {expansion.term_count:,} terms are too many for a browser. "
            "This streams them from the LIBSVM files:"
        )
        st.code("kernel-weights weights svm.model --all --format csv > weights.csv", language=None)


navigation.guard()
results = current.results(current.run())
text.answer("Every page's address is a link to exactly what you see there.")
if reach.is_local(frame.show_link("weights", on_page="share")):
    with st.expander("How to serve a team"):
        st.markdown(SERVING_A_TEAM)
title_and_note(results)
st.subheader("Files", anchor=False)
current.class_choice(results)
expansion = current.expansion(results)
files(results, expansion)
st.subheader("The formula", anchor=False)
formula.show(results, expansion, offer)
st.subheader("The same run in Python", anchor=False)
st.code(exports.snippet_of(results), language="python", wrap_lines=True)
own_runs.listing()
