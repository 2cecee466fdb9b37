"""A run's two links."""

from kwcore.store.run import Run
from kwcore.workspace.runs import Runs

PAGES_OF_RESULTS = ("train", "weights", "interactions", "explore")
FULL_SHOWS = "Its holder sees the data too, and can train copies, but cannot change or delete your run."
RESULTS_SHOW = (
    "Its holder sees findings, weights, interactions and scores as they were published, but no row of the "
    "data, and no figure, level or word that fewer than five rows stand behind. It still shows the title and "
    "note, and the names of the file and its columns."
)


def withdraw_results_link(runs: Runs, run: Run) -> None:
    """A link that is made afterwards is another one."""
    runs.require_own(run)
    runs.services.links.withdraw(run.id)
