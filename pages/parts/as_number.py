"""The offer to predict a grade or a rating as a number."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kwcore.sentences.classes import is_ordered
from kwcore.store.run import Run
from pages.parts import current, link, text


def offer(run: Run) -> None:
    if run.imported or run.data is None or not is_ordered(run.data, run.recipe.settings.task):
        return
    settings = run.recipe.settings.changed(svm_type="epsilon-svr", class_weights=None)
    st.button(
        f"Predict {text.code(run.data.target)} as a number",
        on_click=link.acting(partial(current.train, run, replace(run.recipe, settings=settings))),
        help="If its values have an order, as grades do, one picture then shows what raises and lowers it.",
        icon=":material/straighten:",
    )
