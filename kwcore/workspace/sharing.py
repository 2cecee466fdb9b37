"""A run's two links."""

from kwcore.store.run import Run
from kwcore.workspace.runs import Runs

PAGES_OF_RESULTS = ("train", "weights", "interactions", "explore")
FULL_SHOWS = "Its holder sees the data too, and can train copies, but cannot change or delete your run."
RESULTS_SHOW = (
    "Its holder sees the results as you publish them, with the title, the note, and the names of the file "
    "and its columns. They see no row, and nothing that fewer than five rows stand behind."
)


def withdraw_results_link(runs: Runs, run: Run) -> None:
    """A link that is made afterwards is another one."""
    runs.require_own(run)
    runs.services.links.withdraw(run.id)
