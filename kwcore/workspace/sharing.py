"""A run's two links."""

from kwcore.store.run import Run
from kwcore.workspace.link_choices import Params, choices_without_rows
from kwcore.workspace.runs import Runs

PAGES_OF_RESULTS = ("train", "weights", "interactions", "explore")
FULL_SHOWS = "Its holder sees the data too, and can train copies, but cannot change or delete your run."
RESULTS_SHOW = (
    "Its holder sees weights, interactions, scores and sweeps, but no row of the data. It still shows the "
    "title and note, the names of the file and its columns, levels, words that five rows or more hold, and "
    "summary figures such as counts, means and rounded ranges."
)


def results_link(runs: Runs, run: Run, page: str, params: Params) -> tuple[str, dict[str, str]] | None:
    """The page and parameters of the results-only link that comes closest to a view; None if none is made."""
    link_id = runs.services.links.of_run(run.id)
    if link_id is None:
        return None
    choices = {name: value for name, value in choices_without_rows(params).items() if name != "explain"}
    if choices.get("explore") == "compare":
        del choices["explore"]
    return page if page in PAGES_OF_RESULTS else "weights", choices | {"run": link_id}


def make_results_link(runs: Runs, run: Run) -> None:
    runs.require_own(run)
    runs.services.links.make(run.id)


def withdraw_results_link(runs: Runs, run: Run) -> None:
    """A link that is made afterwards is another one."""
    runs.require_own(run)
    runs.services.links.withdraw(run.id)
