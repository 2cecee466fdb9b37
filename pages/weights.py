"""What drives the outcome, by how much, and which pairs carry weight?"""

from typing import Any

import streamlit as st

from kwcore.analysis.terms.heatmaps import line_count
from kwcore.analysis.terms.ranking import Selection, offered_features
from kwcore.views.catalog import View, tabs
from kwcore.views.parts.section import Section
from kwcore.views.shared.terms import ranked
from kwcore.views.weights.curves import term_choice
from kwcore.views.weights.findings import main_findings
from kwcore.views.weights.heatmap import pair_heatmap, shows_columns
from kwcore.views.weights.question import question
from kwcore.views.weights.terms import largest_terms
from kwcore.views.weights.words import has_words
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from pages.controls import as_number
from pages.parts import current, findings, link, navigation, sections

# The options say what they are, so labels would only push the picture down.
UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}


def heatmap_view(opened: OpenRun) -> Section:
    model, params = opened.model, opened.params
    expansion, terms = yield from ranked(opened, Selection(measure))
    with controls:
        by_column = shows_columns(opened, expansion) and link.switch(
            "Lines", link_choices.BY_COLUMN, **UNLABELLED
        )
        counts = link_choices.shown_features(model)
        if line_count(model.term_schema, by_column) > int(counts.default):
            link.select("Features", counts, width=135, **UNLABELLED)
        if model.kernel.is_learned:
            link.select("Beside the heatmap", term_choice(opened), width=230, **UNLABELLED)
        if 3 in expansion.degrees:
            offered = offered_features(terms, model.term_schema)
            choice = link_choices.feature("third", "No third feature", model.term_names, offered, params)
            link.select("Third feature", choice, width=160, **UNLABELLED)
    yield pair_heatmap(opened)


def terms_view(opened: OpenRun) -> Section:
    model, params = opened.model, opened.params
    expansion, terms = yield from ranked(opened, Selection(measure))
    features = link_choices.feature(
        "feature", "All features", model.term_names, offered_features(terms, model.term_schema), params
    )
    with st.container(horizontal=True):
        options: dict[str, Any] = UNLABELLED | {
            "placeholder": "Search: a name, a × b, a²",
            "icon": ":material/search:",
        }
        link.entry(st.text_input, "Search", "search", params.get("search", ""), width=260, **options)
        link.select("Degree", link_choices.degree(expansion.degrees, params), width=160, **UNLABELLED)
        link.select("Holding", features, width=260, **UNLABELLED)
    yield largest_terms(opened)


navigation.guard()
opened = current.opened_run(current.run())
panel = findings.Panel()
controls = st.container(key="controls", horizontal=True, vertical_alignment="center", gap="xsmall")
with controls:
    shown = link.tabs(tabs("weights", opened))
    st.space("stretch")
    if shown in ("words", "heatmap") and has_words(opened):
        search: dict[str, Any] = UNLABELLED | {
            "placeholder": "Find a word",
            "icon": ":material/search:",
            "width": 170,
        }
        link.entry(st.text_input, "Find a word", "word", opened.params.get("word", ""), **search)
    if shown != "overview":
        link.select("Classes", link_choices.classes(opened.model), width=190, **UNLABELLED)
    else:
        as_number.offer(opened.run)
    measures = link_choices.measure(opened.model)
    measure = measures.read(opened.params)
    # Curves have one measure, and their heatmap needs another only if someone has asked for it.
    if (
        not opened.model.kernel.is_learned
        or shown == "terms"
        or (shown == "heatmap" and measure != measures.default)
    ):
        link.switch("Measure", measures, **UNLABELLED)
    link.select(
        "Cut the series at",
        link_choices.cut(opened.model),
        clears=("third", "degree"),
        width=150,
        **UNLABELLED,
    )

with_controls: dict[View, Any] = {
    question: lambda opened: panel.show(question(opened)),
    main_findings: lambda opened: panel.show(main_findings(opened)),
    pair_heatmap: heatmap_view,
    largest_terms: terms_view,
}
sections.show_page("weights", opened, panel.heading, with_controls)
navigation.link_to("interactions", opened.params, "Next: what each column does, and which pairs are real")
