"""Which features and products carry the weight?"""

import streamlit as st

from kwcore.analysis.terms.heatmaps import SHOWN_FEATURES, strongest_features
from kwcore.analysis.terms.ranking import Selection, offered_features
from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.figures import bars, fit, matrices
from kwcore.sentences import words
from kwcore.sentences.classes import class_pair_notes
from kwcore.sentences.glossary import MEANINGS
from kwcore.sentences.weights import heatmap_notes, lead, share_notes
from kwcore.workspace import view
from pages.parts import charts, current, link, navigation, parameters, terms, text, trust, waiting

navigation.guard()
run = current.run()
parameters.sidebar(run)
results = current.results(run)
model, sides = results.model, words.sides_of(results.model, results.classes)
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
ranked = waiting.needed(results.ranked(expansion, Selection(measure)), "Summing the weights")
stability = results.known_stability()
with heading:
    text.answer(lead(expansion, ranked, measure))
    text.notes(class_pair_notes(expansion))

if shown == "heatmap":
    third, limit = None, SHOWN_FEATURES
    with controls:
        if 3 in expansion.degrees:
            offered = offered_features(ranked, model.schema)
            choice = view.feature("third", "(pairs only)", model.features, offered, link.params())
            third = link.select("Third feature", choice, width=190, help="Show each pair times this feature.")
        if len(model.features) > SHOWN_FEATURES:
            limit = link.select("Features", view.shown_features(), width=140)
    features = strongest_features(ranked, model.schema, limit)
    if heatmap := waiting.ready(results.heatmap(expansion, features, measure, third), "Summing the pairs"):
        chart = matrices.term_heatmap(heatmap, sides, stability)
        charts.show(chart, "heatmap", clickable=True, width=matrices.natural_width(heatmap))
        text.notes([*heatmap_notes(heatmap, expansion), "Click a cell to open that pair."])
        if cell := charts.clicked("heatmap", len(features), len(features)):
            first, second = (heatmap.owners[place] for place in cell)
            navigation.go("interactions", link.changed(first=first, second=second, interactions="pair"))
elif shown == "terms":
    terms.ranked(results, expansion, ranked, measure, stability)

if check := waiting.ready(results.check(expansion), "Checking the weights against the model"):
    if shown == "check":
        left, right = charts.beside("check")
        with left:
            charts.show(fit.check_chart(check), "check")
        with right:
            if check.shares is None:
                st.info("This model has no ‖w‖² to share out among the degrees.")
            else:
                charts.show(bars.degree_bars(check.shares, check.exact), "degrees")
    # A warning belongs above the picture that it warns of.
    with heading if check.quality in ("poor", "rough") else st.container():
        trust.check_line(check, expansion.max_degree)
    text.notes(share_notes(check))

with heading:
    trust.verdict(results)
    text.warn([*cautions(model), *results.data.warnings])
text.notes([words.MEASURE_HELP[measure], *training_notes(model, results.data)])
if model.reference is None:
    st.caption("For effects, and a check on real rows, add the model's data on the Data page.")
elif results.can_refit and stability is None and model.kernel.last_degree != 1:
    navigation.link_to(
        "interactions", link.changed(interactions="stability"), "Which of these weights are stable?"
    )
