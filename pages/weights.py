"""Which features and products carry the weight?"""

from typing import Any

import streamlit as st

from kwcore.analysis.terms.heatmaps import SHOWN_FEATURES, line_count
from kwcore.analysis.terms.ranking import Selection, offered_features
from kwcore.views.parts.section import Section
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections import weights
from pages.controls import as_number, parameters
from pages.parts import current, link, navigation, sections

# The options say what they are, so labels would only push the picture down.
UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}


def heatmap_view(results: Results) -> Section:
    model, params = results.model, results.params
    expansion, terms = yield from weights.ranked(results, Selection(measure))
    with controls:
        by_column = weights.shows_columns(results, expansion) and link.switch(
            "Lines", link_choices.BY_COLUMN, **UNLABELLED
        )
        if line_count(model.schema, by_column) > SHOWN_FEATURES:
            link.select("Features", link_choices.shown_features(), width=135, **UNLABELLED)
        if 3 in expansion.degrees:
            offered = offered_features(terms, model.schema)
            choice = link_choices.feature("third", "No third feature", model.features, offered, params)
            link.select("Third feature", choice, width=160, **UNLABELLED)
    yield weights.heatmap(results)


def terms_view(results: Results) -> Section:
    model, params = results.model, results.params
    expansion, terms = yield from weights.ranked(results, Selection(measure))
    features = link_choices.feature(
        "feature", "All features", model.features, offered_features(terms, model.schema), params
    )
    with st.container(horizontal=True):
        options: dict[str, Any] = UNLABELLED | {
            "placeholder": "Search: a name, a × b, a²",
            "icon": ":material/search:",
        }
        link.entry(st.text_input, "Search", "search", params.get("search", ""), width=260, **options)
        link.select("Degree", link_choices.degree(expansion.degrees, params), width=160, **UNLABELLED)
        link.select("Holding", features, width=260, **UNLABELLED)
    yield weights.largest_terms(results)


navigation.guard()
run = current.run()
parameters.sidebar(run)
results = current.results(run)
findings = st.container(key="findings", gap="xxsmall")
with findings:
    sections.show(weights.findings(results))
controls = st.container(key="controls", horizontal=True, vertical_alignment="center", gap="xsmall")
with controls:
    shown = link.tabs(link_choices.weights_view(results.model, results.params))
    st.space("stretch")
    if shown in ("words", "heatmap") and results.model.schema.words:
        search: dict[str, Any] = UNLABELLED | {
            "placeholder": "Find a word",
            "icon": ":material/search:",
            "width": 170,
        }
        link.entry(st.text_input, "Find a word", "word", results.params.get("word", ""), **search)
    if shown != "overview":
        link.select("Classes", link_choices.classes(results.model), width=190, **UNLABELLED)
    elif results.with_rows:
        as_number.offer(results.run)
    measure = link.switch("Measure", link_choices.measure(results.model), **UNLABELLED)
    link.select(
        "Cut the series at",
        link_choices.cut(results.model),
        clears=("third", "degree"),
        width=150,
        **UNLABELLED,
    )

views = {
    "overview": weights.all_classes,
    "words": weights.leading_words,
    "heatmap": heatmap_view,
    "terms": terms_view,
}
picture = views[shown](results) if shown in views else None
sections.show(picture, weights.check(results, with_charts=shown == "check"), heading=findings)
navigation.link_to("interactions", results.params, "Next: what each column does, and which pairs are real")
