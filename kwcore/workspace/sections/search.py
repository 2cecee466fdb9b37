"""What the search for the best model tried, and what it chose."""

from kwcore.analysis.search.nested import Search
from kwcore.analysis.search.tune import candidate_table
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER
from kwcore.figures.search import candidates_chart
from kwcore.sentences.search import choice_sentence, exact_sentence, method_sentence, series_sentence
from kwcore.views.parts.section import Answer, Folded, Note, Plot, Section, Table, wait
from kwcore.workspace.results import Results


def exact_alternative(results: Results) -> Section:
    if (search := results.search()) is not None and search.exact != search.chosen:
        scores = yield from wait(results.scores(), "Cross-validating")
        expansion = results.expansion((yield from wait(results.cut(), "Choosing where to cut the series")))
        check = yield from wait(results.check(expansion), "Checking the weights against the model")
        yield f"{series_sentence(check, expansion.max_degree)} {exact_sentence(search, scores)}"


def candidates(search: Search) -> Section:
    if search.fold_scores():
        yield Plot(candidates_chart(candidate_table(search), search.metric), "candidates", 900)


def whole_search(results: Results) -> Section:
    if (search := results.search()) is None:
        return
    yield Answer(choice_sentence(search))
    yield candidates(search)
    yield exact_alternative(results)
    table = candidate_table(search).sort_values("score", ascending=search.metric in LOWER_IS_BETTER)
    yield Folded([Note(method_sentence(search)), Table(table)], "How the search went")
