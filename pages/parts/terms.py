"""The ranked terms of a model, as bars and as a table to search."""

import pandas as pd
import streamlit as st

from kwcore.analysis.terms import ranking
from kwcore.data.raw_table import counted
from kwcore.figures import bars
from kwcore.figures.style import with_short_terms
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.sentences import words
from kwcore.workspace import view
from kwcore.workspace.results import Results
from pages.parts import charts, link, text, waiting

TABLE_ROWS = 1000


def table_height(rows: int) -> int:
    """Pixels that fit the rows, up to the height of the bars beside them."""
    return min(500, 38 + 35 * rows)


def table(terms: TermTable, results: Results, height: int | None = None) -> pd.DataFrame:
    shown = terms.take(slice(TABLE_ROWS))
    frame = with_short_terms(shown.frame(results.model.features).drop(columns="features"))
    greyed = shown.within_a_category(results.model.schema)
    numbers = {
        name: st.column_config.NumberColumn(format="%.4g", help=words.MEASURE_HELP[name])
        for name in words.MEASURE_HELP
    }
    styled = (
        frame.style.set_properties(pd.IndexSlice[frame.index[greyed], :], color="#8a8f98")
        if greyed.any()
        else frame
    )
    st.dataframe(
        styled,
        hide_index=True,
        column_config=numbers | {"term": st.column_config.TextColumn(width=210)},
        height=height or "auto",
    )
    return frame


def ranked(
    results: Results,
    expansion: Expansion,
    everything: TermTable,
    measure: str,
    stability: pd.DataFrame | None,
) -> None:
    model, params = results.model, link.params()
    features = view.feature(
        "feature", "All features", model.features, ranking.offered_features(everything, model.schema), params
    )
    with st.container(horizontal=True):
        link.entry(
            st.text_input,
            "Search",
            "search",
            params.get("search", ""),
            placeholder="Part of a name",
            width=220,
        )
        degree = link.select("Degree", view.degree(expansion.degrees, params), width=160)
        holding = link.select("Holding", features, width=260)
    selection = ranking.Selection(measure, degree, holding)
    if (listed := waiting.ready(results.ranked(expansion, selection), "Ranking the terms")) is None:
        return
    found = ranking.search(listed, model.features, params.get("search", ""))
    if not len(found):
        st.info(f"No term up to degree {expansion.max_degree} matches. Clear the search or a filter.")
    else:
        picture, numbers = charts.beside("terms")
        with picture:
            sides = words.sides_of(model, results.classes)
            charts.show(
                bars.term_bars(
                    ranking.informative(found, model.schema), model.features, measure, sides, stability
                ),
                "terms",
            )
        with numbers:
            shown = table(found, results, height=table_height(len(found)))
            greyed = " Grey terms multiply levels of one column, and are no interactions." * bool(
                model.schema.levels
            )
            some = f"The largest {len(shown):,} of " * (len(shown) < len(found))
            text.note(f"{some}{counted(len(found), 'term')}.{greyed}")
    if len(listed) == ranking.LISTED_TERMS:
        text.note(
            f"Search covers the largest {len(listed):,} terms that pass the filters. "
            "The filters cover all terms."
        )
