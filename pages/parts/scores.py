"""Scores, and a second file to score."""

import streamlit as st

from kwcore.analysis.validation.scores import Scores
from kwcore.figures import fit
from kwcore.formats.source import Source
from kwcore.model.model import Model
from kwcore.sentences import words
from kwcore.sentences.predictions import score_sentence
from kwcore.workspace.results import Results
from pages.parts import charts, link, text, uploads, visitor, waiting

_PREVIEW_ROWS = 200


def show(scores: Scores, model: Model, key: str) -> None:
    if not scores.metrics:
        return
    numbers, picture = charts.beside(key)
    with numbers:
        table = scores.frame()
        st.table(table)
        if scores.folds:
            text.note(
                f"Mean ± standard deviation over {scores.folds} folds. "
                "Gaps and scaling are fitted anew in each. "
                "The linear model is an SVM with C 1 on standardised features.",
                nearby=table.columns,
            )
    with picture:
        charts.show(fit.outcome_chart(scores, model), key)


def second_file(results: Results, label: str) -> None:
    def take(files: list[Source]) -> None:
        link.update(rows=visitor.runs().rows_to_score(files[0], results.run).id)

    uploads.box(label, "rows", take, help="Its columns are matched by name, or else by position.")
    if (rows_id := link.params().get("rows")) is None:
        return
    other = results.runs.open(rows_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(words.mark(other.main_file.name))
        st.button("Remove", type="tertiary", on_click=link.update, kwargs={"rows": None})
    if (scored := waiting.ready(results.second_file(other), "Scoring the file")) is None:
        return
    scores = scored.scores
    text.warn(scored.notices)
    if scores.metrics:
        text.say(score_sentence(scores))
        show(scores, results.model, "test-set")
    st.dataframe(scored.table.head(_PREVIEW_ROWS), hide_index=True, height=260)
    charts.download(
        scored.table, "predictions", f"All {len(scored.table):,} rows with their predictions, as CSV"
    )
