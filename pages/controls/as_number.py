"""The offer to predict a grade or a rating as a number."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kwcore.store.run import Recipe, Run
from kwcore.views.data.offers import is_ordered
from kwcore.workspace.recipes import for_task
from pages.parts import current, link, text


def offer(run: Run, take: Callable[[Run, Recipe], None] = current.train) -> None:
    if run.imported or run.data is None or not is_ordered(run.data, run.recipe.settings.task):
        return
    st.button(
        f"Predict {text.code(run.data.target)} as a number",
        on_click=link.catching_errors(partial(take, run, for_task(run.recipe, run.data, "regression"))),
        help="If its values have an order, as grades do, one picture then shows what raises and lowers it.",
        icon=":material/straighten:",
    )
