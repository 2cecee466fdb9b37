"""Which pairs really matter, in what shape, and how sure is that?"""

import streamlit as st

from kwcore.analysis.terms.heatmaps import ranked_pairs, strongest_part
from kwcore.analysis.terms.ranking import Selection, interactions
from kwcore.analysis.trust.stability import stability_table
from kwcore.figures import bars, effects, matrices
from kwcore.figures.style import with_short_terms
from kwcore.sentences import words
from kwcore.sentences.pairs import stability_sentence, strength_sentence
from kwcore.workspace import view
from kwcore.workspace.results import Results
from pages.parts import background, charts, current, link, navigation, pair, terms, text, trust, waiting


def strengths_view(results: Results, columns: tuple[str, ...]) -> None:
    if (strengths := waiting.ready(results.strengths(columns), "Measuring every pair")) is None:
        return
    shown, ranked = strongest_part(strengths), ranked_pairs(strengths).value
    (text.say if results.can_refit else text.answer)(strength_sentence(ranked, results.model))
    left, right = charts.beside("strengths", (3, 2))
    with left:
        charts.show(matrices.strength_matrix(shown), "strengths", clickable=True)
    with right:
        charts.show(bars.strength_bars(ranked), "strongest-pairs")
    text.note(
        "Click a cell to open that pair. Strength is what the model does; "
        "the verdict and Stability say if it is real."
    )
    background.columns_note(results, len(shown))
    if cell := charts.clicked("strengths", len(shown), len(shown)):
        first, second = (results.model.schema.inputs.index(shown.columns[place]) for place in cell)
        link.update(first=first, second=second, interactions="pair")
        st.rerun()


def pair_view(results: Results, columns: tuple[str, ...]) -> None:
    suggested = (columns[0], columns[-1])
    if has_strengths and view.pair(results.model, link.params()) is None:
        strongest = ranked_pairs(waiting.needed(results.strengths(columns), "Measuring every pair")).iloc[0]
        suggested = (strongest["first"], strongest["second"])
    pair.detail(results, columns, suggested)


def own_view(results: Results, columns: tuple[str, ...]) -> None:
    if curves := waiting.ready(results.curves(columns), "Working out each column's effect"):
        strongest = effects.strongest_curves(curves)
        text.say(f"On its own, {words.mark(strongest[0].column)} moves the model's value most.")
        charts.show(effects.curves_chart(strongest, sides), "own-effects")
        background.columns_note(results, len(strongest))


def stability_view(results: Results) -> None:
    if not results.can_refit:
        st.info(
            "Stability comes from refitting against known answers. "
            "Train a classifier or a regression here for it."
        )
        return
    if (stability := waiting.ready(results.stability(), "Refitting on halves of the rows")) is None:
        return
    text.say(stability_sentence(stability))
    ranked = waiting.needed(results.ranked(current.expansion(results), Selection()), "Summing the weights")
    joint = interactions(ranked, results.model.schema)
    left, right = charts.beside("stability")
    with left:
        charts.show(
            bars.term_bars(
                joint if len(joint) else ranked, results.model.features, "weight", sides, stability
            ),
            "bands",
        )
    with right:
        shown = stability_table(stability)
        numbers = {name: st.column_config.NumberColumn(format="%.3g") for name in ("weight", "low", "high")}
        formats = numbers | {"term": st.column_config.TextColumn(width=230)}
        st.dataframe(
            with_short_terms(shown.head(terms.TABLE_ROWS)),
            hide_index=True,
            height=terms.table_height(len(shown)),
            column_config=formats,
        )
        charts.download(shown, "stability")
    text.note(
        "A term is stable if its band stays clear of zero. A pair must also survive a control, in which each "
        "feature is free to curve. Correlated twins share one interaction, so any of them may be the true "
        "pair. A stable pair can be too small to improve predictions, which is what the verdict tests. "
        "Stable does not mean causal."
    )
    navigation.link_to(
        "weights", link.changed(weights="heatmap"), "See the heatmap with unstable cells faded"
    )


navigation.guard()
results = current.results(current.run())
sides = words.sides_of(results.model, results.classes)
has_strengths = results.model.kernel.is_separable and len(results.model.schema.inputs) > 1
with st.container():
    trust.verdict(results, as_answer=True)
with st.container(horizontal=True, vertical_alignment="bottom"):
    views = {"strengths": "All pairs", "pair": "One pair", "own": "Own effects", "stability": "Stability"}
    shown = link.tabs(view.labelled("interactions", views))
    st.space("stretch")
    current.class_choice(results)

if shown == "stability":
    stability_view(results)
elif shown == "strengths" and not has_strengths:
    st.info(
        "Ranking all pairs takes two columns or more, and a kernel other than sigmoid. "
        "Open One pair or Own effects."
    )
else:
    columns = waiting.needed(results.columns(), "Finding the strongest columns")
    {"strengths": strengths_view, "pair": pair_view, "own": own_view}[shown](results, columns)
    background.controls(results)
