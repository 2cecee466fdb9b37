"""The dashboard's figures, for results from Python."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def plot(result: Any) -> "Figure":
    """The dashboard's figure for a result.

    Parameters
    ----------
    result
        A model, or what `expand`, `top`, `pair_matrix`, `curve`, `surface`, `effects`, `pair_strengths`,
        `pair_tests`, `stability`, `shapley`, `reasons`, `score`, `sweep` or `tune` gives. A table may be
        filtered first.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> model = kwcore.train(kwcore.read_data("planted.csv"))
    >>> kwcore.plot(kwcore.expand(model)).layout.title.text
    'Weight of each pair: heat × pressure leads'
    """
    from kwcore.notebook.charts import figure_of  # plotly is slow to load

    return figure_of(result)
