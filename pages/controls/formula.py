"""The model to download as an Excel calculator, or as a formula in Python or SQL."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kwcore.errors import InputError
from kwcore.export.calculator.book import REVEALS
from kwcore.export.calculator.scope import require_calculator
from kwcore.export.formula.dialects import DIALECTS
from kwcore.export.formula.sql import require_sql
from kwcore.export.formula.writing import usual_count
from kwcore.export.formula_file import calculator_of, formula_file, formula_of
from kwcore.model.expansion import Expansion
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.parts import link, text, waiting

DATABASE = link_choices.labelled("database", {name: dialect.title for name, dialect in DIALECTS.items()})


def calculator(opened: OpenRun, offer: Callable[..., None]) -> None:
    try:
        require_calculator(opened.model)
    except InputError as error:
        text.note(str(error))
        return
    about = "A colleague types rows, and gets their predictions."
    notes = [REVEALS]
    if len(opened.model.classes) == 2 and opened.model.kernel.is_learned:
        has_pairs = opened.model.decision().has_pairs
        notes.append("For a scorecard, train with degree 1." if has_pairs else "It is also a scorecard.")
    offer("Calculator (xlsx)", partial(calculator_of, opened), "calculator.xlsx", about)
    text.note(" ".join(notes))


def show(opened: OpenRun, expansion: Expansion, offer: Callable[..., None]) -> None:
    count = link_choices.number(link.params(), "keep", 1, 10**9) or usual_count(expansion)
    number = partial(st.number_input, value=None, min_value=1, max_value=10**9, step=1)
    with st.container(horizontal=True):
        link.entry(number, "Keep only the largest terms", "keep", count, placeholder="all terms", width=220)
        database = link.switch("Database", DATABASE)
    if not (found := waiting.ready(formula_of(opened, count), "Writing out the formula")):
        return
    text.say(found.summary.replace("R^2", "R²"))  # the files keep to ASCII
    about = "Takes a row as your file writes it. It needs no libraries."
    offer("Python function", partial(formula_file, opened, found), "formula.py", about)
    try:
        require_sql(found.plan, DIALECTS[database])
    except InputError as error:
        text.note(str(error))
    else:
        about = f"The same, as one SELECT for {DIALECTS[database].title}."
        offer("SQL query", partial(formula_file, opened, found, database), "formula.sql", about)
    text.note("A formula names every level and word. The weight of a rare one can give its rows away.")
