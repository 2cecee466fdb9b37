"""The view choices about rows and chances. Like those of `view`, their names and defaults are public."""

import math

from kwcore.analysis.effects.shortlist import RowFilter
from kwcore.model.model import Model
from kwcore.workspace.link_choices import BadLink, Choice, Params, labelled, number

MAX_LISTED = 1_000_000
NARROWING = ("where", "is", "from", "to")
VIEWS = labelled("explain", {"row": "One row", "file": "Ranked list", "summary": "Many rows"})


def among(params: Params) -> Choice[str]:
    """Whose rows are shown. A second file is there to be ranked, so the list opens on it."""
    files = {"data": "The model's data"} | ({"file": "The second file"} if "rows" in params else {})
    return labelled("among", files, "file" if params.get(VIEWS.name) == "file" else "data")


def goal(model: Model, usual: int) -> Choice[int]:
    ends = ("Lowest", "Highest") if model.task == "regression" else ("Most unusual", "Most usual")
    labels = enumerate(map(str, model.classes or ends))
    return Choice("goal", {str(place): (label, place) for place, label in labels}, str(usual))


def rival(model: Model) -> Choice[int | None]:
    others = {str(place): (str(label), place) for place, label in enumerate(model.classes)}
    return Choice("rival", {"next": ("The runner-up", None), **(others if len(others) > 2 else {})})


def order(model: Model, has_targets: bool) -> Choice[str]:
    labels = {"file": "In file order"} | ({"mistakes": "Mistakes first"} if has_targets else {})
    return labelled(
        "order", labels | ({} if model.task == "regression" else {"borderline": "Borderline first"})
    )


def top(params: Params) -> int:
    return number(params, "top", 1, MAX_LISTED) or 200


def threshold(params: Params) -> int:
    """In percent."""
    return number(params, "threshold", 1, 99) or 50


def row_filter(params: Params) -> RowFilter | None:
    """None until a column and a value or limit are chosen."""
    if "where" not in params or not params.keys() & {"is", "from", "to"}:
        return None
    return RowFilter(params["where"], params.get("is"), limit(params, "from"), limit(params, "to"))


def limit(params: Params, name: str) -> float | None:
    if name not in params:
        return None
    try:
        if math.isfinite(value := float(params[name])):
            return value
    except ValueError:
        pass
    raise BadLink(name, params[name])
