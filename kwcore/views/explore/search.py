"""What the search for the best model tried, and what it chose."""

import numpy as np
import pandas as pd

from kwcore.analysis.search.nested import Search
from kwcore.analysis.search.strategy import Candidate, best_of
from kwcore.analysis.search.tune import candidate_table
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.analysis.validation.scores import EXACT_MODEL, THIS_MODEL, Scores
from kwcore.data.columns.scaler import OPTIONAL_STEPS
from kwcore.model.check import Check
from kwcore.space.kernels import Additive
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Answer, Folded, Note, Plot, Section, Table, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import SHAPES, shape_of
from kwcore.views.shared.scores import run_scores
from kwcore.views.shared.terms import expansion_at, series_cut, term_check
from kwcore.workspace.open_run import OpenRun

# For each mix of optional steps, in the order in which they count up.
_MARKERS = (
    (palette.NEUTRAL, "circle"),
    (palette.SIZE, "square"),
    (palette.NEUTRAL, "diamond"),
    (palette.SIZE, "triangle-up"),
)


def whole_search(opened: OpenRun) -> Section:
    if (search := opened.search()) is None:
        return
    yield overall(Answer(choice_sentence(search)), tried_models(search))
    yield exact_alternative(opened)
    table = candidate_table(search).sort_values("score", ascending=search.metric in LOWER_IS_BETTER)
    yield Folded(overall(Note(method_sentence(search)), Table(table)), "How the search went")


def exact_alternative(opened: OpenRun) -> Section:
    if (search := opened.search()) is not None and search.exact != search.chosen:
        scores = yield from wait(run_scores(opened), "Cross-validating")
        expansion = expansion_at(
            opened, (yield from wait(series_cut(opened), "Choosing where to cut the series"))
        )
        check = yield from wait(term_check(opened, expansion), "Checking the weights against the model")
        yield overall(f"{series_sentence(check, expansion.max_degree)} {exact_sentence(search, scores)}")


def tried_models(search: Search) -> Section:
    if search.fold_scores():
        yield Plot(candidates_chart(candidate_table(search), search.metric), "candidates", 900)


def choice_sentence(search: Search) -> str:
    chosen, best = search.chosen, best_of(search.fold_scores())
    assert chosen is not None and best is not None
    why = "No simpler kind of model comes within noise of it"
    if chosen.kernel.is_learned:
        why = "It can be read whole, and no other is better beyond noise"
    elif any(candidate.kernel.is_learned for candidate in search.fold_scores()):
        why = f"It is ahead of {shape_of(Additive())} by more than noise"
    elif chosen.kernel.last_degree != best.kernel.last_degree:
        why = f"A model of {SHAPES[best.kernel.last_degree]} is ahead only by noise, so the simpler is taken"
    elif chosen.kernel.last_degree == 1:
        why = "It is the simplest kind, and no other does better"
    stopped = "" if search.complete else " The search stopped at its time limit, so a better one may exist."
    return f"Of {len(search.outcomes())} models tried, the choice is {_described(chosen)}. {why}.{stopped}"


def exact_sentence(search: Search, scores: Scores) -> str:
    assert search.exact is not None
    own, exact = (scores.metrics[who][search.metric][0] for who in (THIS_MODEL, EXACT_MODEL))
    style = score_style(search.metric)
    return (
        f"The best that can be written out exactly is {_described(search.exact)}: "
        f"{METRIC_NAMES[search.metric]} {exact:{style}}, against {own:{style}} for this one."
    )


def series_sentence(check: Check, cut: int) -> str:
    share = f"{np.floor(100 * check.r2) / 100:.0%}" if check.r2 > 0 else "none"
    return (
        f"Smooth curves cannot be written out in full. The terms on Weights, up to degree {cut}, "
        f"account for {share} of what this model does."
    )


def method_sentence(search: Search) -> str:
    return (
        f"Models were compared on {search.rows:,} rows, in {search.fold_count} folds. Having been picked, "
        "the best of those scores is optimistic. So the whole search was repeated without each fold, and its "
        "choice scored on that fold: this is the score on Train. Gradient boosting is only for comparison."
    )


def _described(candidate: Candidate) -> str:
    settings = candidate.settings
    steps = {step.title: settings.parameters[name] for name, step in OPTIONAL_STEPS.items()}
    steps["balanced classes"] = settings.class_weights == "balanced"
    *first, last = [step for step, taken in steps.items() if taken] or [""]
    listing = f"{', '.join(first)} and {last}" if first else last
    return f"a model of {shape_of(candidate.kernel)}" + f", with {listing}" * bool(listing)


def candidates_chart(candidates: pd.DataFrame, metric: str) -> Chart:
    """`candidates` is the table of `tune`."""
    scored = candidates[candidates.score.notna()]
    additive = shape_of(Additive())
    kinds = [
        additive if name == Additive.name else SHAPES[None if pd.isna(degree) else int(degree)]
        for name, degree in zip(scored.kernel, scored.degree, strict=True)
    ]
    lines = [shape for shape in (additive, *SHAPES.values()) if shape in kinds]
    y = np.array([lines.index(kind) for kind in kinds]) + np.random.default_rng(0).uniform(
        -0.28, 0.28, len(kinds)
    )
    parameters = scored.filter(["gamma", "cost", "nu", "epsilon"]).rename(columns={"cost": "C"})
    hovers = np.array(
        [
            ", ".join(f"{name} {value:g}" for name, value in row.dropna().items())
            for _, row in parameters.iterrows()
        ]
    )
    traces: list[Spec] = []
    mixes = scored[list(OPTIONAL_STEPS)].to_numpy(dtype=bool) @ (2 ** np.arange(len(OPTIONAL_STEPS)))
    for mix in range(2 ** len(OPTIONAL_STEPS)):
        if (own := mixes == mix).any():
            titles = [step.title for at, step in enumerate(OPTIONAL_STEPS.values()) if mix >> at & 1]
            name = (
                "both" if len(titles) == 2 == len(OPTIONAL_STEPS) else " and ".join(titles) or "as they are"
            )
            colour, symbol = _MARKERS[mix % len(_MARKERS)]
            marker = {"color": colour, "symbol": symbol, "size": 9, "opacity": 0.75}
            points = {"x": scored.score[own].to_numpy(), "y": y[own], "hovertext": hovers[own].tolist()}
            traces.append({"type": "scatter", "mode": "markers", "name": name, "marker": marker, **points})
            traces[-1]["hovertemplate"] = "%{x:.4~g}<br>%{hovertext}<extra></extra>"
    if (chosen := scored.chosen.to_numpy()).any():
        ring = {"color": palette.INK, "symbol": "circle-open", "size": 22, "line": {"width": 3}}
        place = {"x": scored.score[chosen].to_numpy(), "y": y[chosen], "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "markers", "name": "chosen", "marker": ring, **place})
    side = "left" if metric in LOWER_IS_BETTER else "right"
    return style.chart(
        f"{len(scored)} models tried",
        f"A point is a model; further {side} is better. Its colour says how the columns were prepared.",
        traces,
        candidates,
        120 + 62 * len(lines),
        xaxis=style.titled(METRIC_NAMES[metric]) | {"showgrid": True, "zeroline": False},
        yaxis=style.named_axis(lines, reverse=True, width=30),
        **style.legend_below(),
    )
