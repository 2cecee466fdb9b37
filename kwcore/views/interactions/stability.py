"""Which terms keep their weight when the model is refitted on half of the rows?"""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.terms.ranking import Selection, interactions
from kwcore.analysis.trust.stability import stability, stability_table
from kwcore.model.term_table import TermTable
from kwcore.space.arrays import Ints
from kwcore.views.charts.bars import term_bars
from kwcore.views.parts.evidence import Terms, overall
from kwcore.views.parts.phrases import MAX_NAMED, named
from kwcore.views.parts.section import Beside, Folded, Note, Notice, Part, Plot, Section, Table, wait
from kwcore.views.parts.wording import mark
from kwcore.views.shared.columns import short_answer
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import of_term_table, ranked
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Stored, Work, result


def stable_terms(opened: OpenRun) -> Section:
    if not opened.can_refit:
        yield Notice("Stability comes from refitting. Train a classifier or a regression here for it.")
        return
    tested = yield from wait(term_stability(opened), "Refitting on halves of the rows")
    yield _of_tested(tested, lambda some: short_answer(opened, stability_sentence(some)))
    _, terms = yield from ranked(opened, Selection())
    joint = interactions(terms, opened.model.term_schema)

    def bands(some: TermTable) -> Plot:
        return Plot(term_bars(some, opened.model.term_names, "weight", run_sides(opened), tested), "bands")

    table = _of_tested(tested, lambda some: Table(stability_table(some), "stability", of_terms=True))
    yield Beside("stability", of_term_table(joint if len(joint) else terms, opened, bands), table)
    method = (
        "The model is refitted 40 times, each time on half of the rows. A band is wider than the refits' own "
        "range, so that hardly any of many terms stays clear of zero by chance. A product of columns must "
        "also be found by the pair tests, since it may only stand in for the curve of one of them. Twins are "
        "correlated pairs, any of which may be the true one."
    )
    yield Folded(overall(Note(method)))


def _of_tested(tested: pd.DataFrame, draw: Callable[[pd.DataFrame], Part]) -> Terms:
    """A twin is a term too, so it is judged with the others."""
    names = list(dict.fromkeys([*tested.term, *chain.from_iterable(tested.twins)]))

    def of_kept(kept: Ints) -> Part:
        shown = {names[place] for place in kept}
        some = tested[tested.term.isin(shown)]
        return draw(some.assign(twins=some.twins.map(lambda own: tuple(filter(shown.__contains__, own)))))

    return Terms(np.arange(len(names)), of_kept, lambda: names)


def _stability_from(record: dict[str, list[Any]]) -> pd.DataFrame:
    table = pd.DataFrame(record)
    return table.assign(features=table.features.map(tuple), twins=table.twins.map(tuple))


@result("classes", stored=Stored("stability", lambda table: table.to_dict("list"), _stability_from))
def term_stability(opened: OpenRun) -> Work[pd.DataFrame]:
    recipe = opened.run.recipe
    options: dict[str, Any] = recipe.folding.arguments | recipe.settings.parameters
    return Work(partial(stability, opened.sample[0], recipe.kernel, opened.classes, **options))


def is_tested(opened: OpenRun) -> bool:
    """Whether the stability of the terms is known. Asking does not start the refits."""
    return (job := term_stability.if_started(opened)) is not None and job.succeeded


def stability_sentence(stable: pd.DataFrame) -> str:
    products = stable[stable.stable & (stable.features.map(lambda features: len(set(features))) > 1)]
    if products.empty:
        return "No product of two columns keeps its weight over refits. A pair can be real all the same."
    twinned = next((term for term in products.head(MAX_NAMED).itertuples() if term.twins), None)
    twins = f" Correlated twins of {mark(twinned.term)}: {named(twinned.twins)}." if twinned else ""
    return f"Stable over refits on halves of the rows: {named(list(products.term))}.{twins}"
