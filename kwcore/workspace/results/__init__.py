"""Everything that can be worked out about a run, as jobs. Each topic has a file."""

from kwcore.workspace.results.rows import RowResults
from kwcore.workspace.results.terms import TermResults
from kwcore.workspace.results.text import TextResults
from kwcore.workspace.results.trust import TrustResults


class Results(TermResults, TextResults, TrustResults, RowResults):
    """The results of one trained run, for the class pair, cut and background that a link names."""
