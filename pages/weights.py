"""Which features and products carry the weight?"""

import streamlit as st

from kwcore.analysis.terms.heatmaps import SHOWN_FEATURES
from kwcore.analysis.terms.ranking import Selection, offered_features
from kwcore.sentences import words
from kwcore.sentences.glossary import MEANINGS
from kwcore.workspace import view
from kwcore.workspace.sections import weights
from pages.parts import current, link, navigation, parameters, sections, waiting

navigation.guard()
run = current.run()
parameters.sidebar(run)
results = current.results(run)
model = results.model
heading, controls = st.container(gap="xsmall"), st.container(horizontal=True, vertical_alignment="bottom")

views = {"heatmap": "Heatmap", "terms": "Ranked terms", "check": "Degrees and check"}
with controls:
    shown = link.tabs(
        view.labelled("weights", views, "terms" if model.kernel.last_degree == 1 else "heatmap")
    )
    st.space("stretch")
    measure = link.switch("Measure", view.measure(model), help="\n\n".join(words.MEASURE_HELP.values()))
    current.class_choice(results)
    link.select(
        "Cut the series at", view.cut(model), clears=("third", "degree"), width=150, help=MEANINGS["cut"]
    )

expansion = current.expansion(results)
terms = waiting.needed(results.ranked(expansion, Selection(measure)), "Summing the weights")
offered, params = offered_features(terms, model.schema), link.params()
with heading:
    sections.show(weights.findings(results))

if shown == "heatmap":
    with controls:
        if 3 in expansion.degrees:
            choice = view.feature("third", "(pairs only)", model.features, offered, params)
            link.select("Third feature", choice, width=190, help="Show each pair times this feature.")
        if len(model.features) > SHOWN_FEATURES:
            link.select("Features", view.shown_features(), width=140)
    sections.show(weights.heatmap(results))
elif shown == "terms":
    with st.container(horizontal=True):
        search = params.get("search", "")
        link.entry(st.text_input, "Search", "search", search, placeholder="Part of a name", width=220)
        link.select("Degree", view.degree(expansion.degrees, params), width=160)
        link.select(
            "Holding", view.feature("feature", "All features", model.features, offered, params), width=260
        )
    sections.show(weights.largest_terms(results))
sections.show(weights.check(results, with_charts=shown == "check"), weights.method(results), heading=heading)
