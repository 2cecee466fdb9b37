"""A search for the best model, as it is kept among its run's results."""

from typing import Any

from kwcore.analysis.search.nested import Search
from kwcore.analysis.search.strategy import Candidate
from kwcore.store.layouts import with_tuples
from kwcore.store.run import Recipe

SEARCH = "search"


def search_record(search: Search) -> dict[str, Any]:
    named = [*(candidate for candidate, _ in search.trials), *filter(None, (search.chosen, search.exact))]
    places: dict[Candidate | None, int] = {each: place for place, each in enumerate(dict.fromkeys(named))}
    return {
        "metric": search.metric,
        "rows": search.rows,
        "folds": search.fold_count,
        "complete": search.complete,
        "candidates": [Recipe(*candidate).to_json() for candidate in dict.fromkeys(named)],
        "trials": [(places[each], left_out, outcome) for (each, left_out), outcome in search.trials.items()],
        "chosen": places.get(search.chosen),
        "exact": places.get(search.exact),
    }


def search_from(record: dict[str, Any]) -> Search:
    recipes = map(Recipe.from_json, record["candidates"])
    known = dict(enumerate(Candidate(recipe.kernel, recipe.settings) for recipe in recipes))
    trials = {(known[place], left_out): outcome for place, left_out, outcome in with_tuples(record["trials"])}
    chosen, exact = known.get(record["chosen"]), known.get(record["exact"])
    return Search(
        record["metric"], record["rows"], record["folds"], trials, record["complete"], chosen, exact
    )
