"""The view choices that a link holds. Their names, tokens and defaults are public: old links rely on them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from kwcore.analysis.effects.shortlist import RowFilter
from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import cell_name, quantity_names
from kwcore.analysis.validation.metrics import METRIC_NAMES, METRICS
from kwcore.data.dataset import Label
from kwcore.errors import InputError
from kwcore.model.model import Model
from kwcore.space.kernels import MAX_DEGREE
from kwcore.space.terms import term_name

T = TypeVar("T")
Limits: TypeAlias = dict[str, list[Any]]
Params: TypeAlias = Mapping[str, str]

# Every choice, with what it is a choice of. It stops making sense when that changes. A tab is named after its
# page. The choices of "rows" name other runs or single rows, or would let many small samples be looked at.
CHOICES: dict[str, tuple[str, ...]] = {
    "weights": ("task",), "interactions": (), "explain": (), "explore": (),
    "classes": ("task",), "goal": ("task",), "rival": ("task",), "top": (), "per": (),
    "act": ("task", "threshold"), "threshold": ("threshold",),
    "miss": ("threshold",), "alarm": ("threshold",), "capacity": ("threshold",),
    "measure": (), "show": (), "lines": (), "word": (), "search": (),
    "feature": (), "first": (), "second": (), "open": (), "finding": ("task",),
    "cut": ("kernel",), "third": ("kernel",), "degree": ("kernel",),
    "background": ("rows", "background"), "seed": ("rows", "background"),
    "rows": ("rows",), "among": (), "row": ("rows",), "edits": ("rows",), "order": ("rows", "task"),
    "profiles": (),
    "limits": ("rows",), "vary": ("rows",), "aim": ("rows", "task"), "reach": ("rows", "task"),
    "where": ("rows", "filter"), "is": ("rows", "filter"),
    "group": ("rows", "task"), "from": ("rows", "filter"), "to": ("rows", "filter"),
    "sweep": ("task",), "metric": ("task",), "scale": (), "paths": (),
    "color": ("task", "sweep"), "along": ("task", "sweep"), "cell": ("task", "sweep"),
    "other": ("rows",), "by": ("rows",), "keep": (), "database": (),
}  # fmt: skip


def choices_of(subject: str) -> tuple[str, ...]:
    return tuple(name for name, subjects in CHOICES.items() if subject in subjects)


def choices_without_rows(params: Params) -> dict[str, str]:
    return {name: value for name, value in params.items() if name not in choices_of("rows")}


OF_THE_KERNEL, OF_THE_TASK, OF_THE_SWEEP = map(choices_of, ("kernel", "task", "sweep"))
OF_THE_THRESHOLD = choices_of("threshold")
BACKGROUND, ROW_FILTER = choices_of("background"), choices_of("filter")
SHOWN_FILE = ("rows", "among", "explain")
ROW = (*SHOWN_FILE, "row", "edits")
MAX_LISTED = 1_000_000
MAX_CUT = 30
MAX_SEED = 10**9


class BadLink(InputError):
    def __init__(self, name: str, value: str) -> None:
        super().__init__(
            f"This link is damaged: '{value[:60]}' is not a possible value of '{name}' for this run. "
            "Ask for the link again, or open the run without its view choices."
        )


@dataclass(frozen=True)
class Choice(Generic[T]):
    """One of a few values. `options` maps the token in the link to a label and the value."""

    name: str
    options: Mapping[str, tuple[str, T]]
    preferred: str = ""

    @property
    def default(self) -> str:
        return self.preferred if self.preferred in self.options else next(iter(self.options))

    @property
    def labels(self) -> list[str]:
        return [label for label, _ in self.options.values()]

    def token(self, params: Params) -> str:
        token = params.get(self.name, self.default)
        if token not in self.options:
            raise BadLink(self.name, token)
        return token

    def read(self, params: Params) -> T:
        return self.options[self.token(params)][1]


def labelled(name: str, labels: Mapping[str, str], preferred: str = "") -> Choice[str]:
    return Choice(name, {token: (label, token) for token, label in labels.items()}, preferred)


def number(params: Params, name: str, low: int, high: int) -> int | None:
    if (text := params.get(name)) is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 19 and low <= int(text) <= high):
        raise BadLink(name, text)
    return int(text)


def pair_token(first: int, second: int) -> str:
    return f"{min(first, second)}-{max(first, second)}"


def classes(model: Model) -> Choice[tuple[Label, Label] | None]:
    options: dict[str, tuple[str, tuple[Label, Label] | None]] = {
        pair_token(a, b): (
            f"{model.classes[b]} against {model.classes[a]}",
            (model.classes[a], model.classes[b]),
        )
        for a, b in model.decisions.pairs
    }
    return Choice("classes", options or {"none": ("", None)})


def measure(*models: Model, name: str = "measure", preferred: str = "") -> Choice[str]:
    """By weight, an input that a few rows hold by accident would come first."""
    preferred = preferred or (
        "effect" if models[0].kernel.is_learned or models[0].schema.has_rare_inputs else "weight"
    )
    labels = {"weight": "Weight", "coefficient": "Coefficient", "effect": "Effect"}
    if any(model.reference is None for model in models):
        del labels["effect"]
    return labelled(name, labels, preferred)


def cut(model: Model) -> Choice[int | None]:
    degrees = range(1, MAX_CUT + 1) if model.kernel.last_degree is None else ()
    return Choice(
        "cut", {"auto": ("Automatic cut", None)} | {str(k): (f"Cut at degree {k}", k) for k in degrees}
    )


def shown_features(model: Model) -> Choice[int]:
    """An additive model's heatmap shares the page with its curves."""
    options = {str(count): (f"{count} strongest", count) for count in (10, 15, 30, 60)}
    return Choice("show", options, "10" if model.kernel.is_learned else "30")


BY_COLUMN = Choice("lines", {"columns": ("Columns", True), "levels": ("Levels", False)})


def degree(degrees: Iterable[int], params: Params) -> Choice[int | None]:
    """A link may name a degree that has no terms, since the automatic cut moves with the model."""
    asked = None if params.get("degree") == "all" else number(params, "degree", 0, MAX_DEGREE)
    offered = sorted({*degrees, *([] if asked is None else [asked])})
    return Choice("degree", {"all": ("All degrees", None)} | {str(k): (f"Degree {k}", k) for k in offered})


def feature(
    name: str, nothing: str, names: tuple[str, ...], offered: Iterable[int], params: Params
) -> Choice[int | None]:
    """Any feature may stand in a link, though a wide model offers only some."""
    asked = None if params.get(name) == "none" else number(params, name, 0, len(names) - 1)
    numbers = sorted({*map(int, offered), *([] if asked is None else [asked])})
    return Choice(name, {"none": (nothing, None)} | {str(j): (names[j], j) for j in numbers})


def open_term(
    names: Sequence[str], offered: Iterable[Sequence[int]], params: Params
) -> Choice[tuple[int, ...]]:
    """A column or a pair of columns. Any may stand in a link, though not all pairs are offered."""
    asked = params.get("open", "none").split("-")
    is_term = len(set(asked)) == len(asked) <= 2 and set(asked) <= set(map(str, range(len(names))))
    terms = [*map(tuple, offered), *([tuple(map(int, asked))] if is_term else [])]
    options = {"-".join(map(str, term)): (term_name(names[j] for j in term), term) for term in terms}
    return Choice("open", {"none": ("The strongest curves", ()), **options})


def pair(model: Model, params: Params) -> tuple[str, str] | None:
    inputs = model.schema.inputs
    first, second = (number(params, name, 0, len(inputs) - 1) for name in ("first", "second"))
    if first is None and second is None:
        return None
    if first is None or second is None:
        raise BadLink("first" if first is None else "second", "")
    return inputs[first], inputs[second]


def background_size() -> Choice[int]:
    return Choice("background", {str(size): (f"{size} rows", size) for size in (25, 100, 400)}, "100")


def seed(params: Params) -> int:
    return number(params, "seed", 0, MAX_SEED) or 0


def row(params: Params, count: int) -> int | None:
    """The position of the row to explain, counted from 1 in the link; None for one typed in."""
    return None if params.get("row") == "typed" else (number(params, "row", 1, count) or 1) - 1


def edits(model: Model, params: Params) -> dict[str, float | str]:
    """What-if values by column. The link holds them as JSON, by column number."""
    text, found = params.get("edits", "{}"), {}
    try:
        for place, value in json.loads(text).items():
            name = model.schema.changeable[int(place)]
            if not place.isdigit():
                raise ValueError
            found[name] = model.schema.kind(name).entered(value)
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError):
        raise BadLink("edits", text) from None
    return found


def edits_token(model: Model, values: Mapping[str, object]) -> str | None:
    """Also that of `limits`."""
    numbered = {model.schema.changeable.index(name): value for name, value in values.items()}
    return json.dumps(numbered, separators=(",", ":")) if numbered else None


PROFILED = Choice("profiles", {"first": ("The first twelve", False), "all": ("All", True)})


def limits(model: Model, params: Params, keep_empty: bool = False) -> Limits:
    """By column, its levels or its two ends. The link holds them as JSON, by column number."""
    text, found = params.get("limits", "{}"), {}
    try:
        for place, limit in json.loads(text).items():
            kind = model.schema.kind(model.schema.changeable[int(place)])
            if not (place.isdigit() and isinstance(limit, list) and (kind.levels or len(limit) == 2)):
                raise ValueError
            found[kind.name] = [
                None if end is None and not kind.levels else kind.entered(end) for end in limit
            ]
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError):
        raise BadLink("limits", text) from None
    return {name: own for name, own in found.items() if keep_empty or any(end is not None for end in own)}


def varied(model: Model, params: Params) -> tuple[str, ...]:
    """The columns of a row that may change. The link holds their numbers."""
    names, places = model.schema.changeable, params["vary"].split("-") if "vary" in params else []
    return tuple(
        dict.fromkeys(names[number({"vary": own}, "vary", 0, len(names) - 1) or 0] for own in places)
    )


def varied_token(model: Model, names: Iterable[str]) -> str | None:
    return "-".join(str(model.schema.changeable.index(name)) for name in names) or None


def among(params: Params) -> Choice[str]:
    """Whose rows are shown. A second file is there to be ranked, so the list opens on it."""
    files = {"data": "The model's data"} | ({"file": "The second file"} if "rows" in params else {})
    return labelled("among", files, "file" if params.get("explain") == "file" else "data")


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


def sweep_metric(model: Model) -> Choice[str]:
    return labelled("metric", {name: METRIC_NAMES[name] for name in METRICS[model.task]} or {"none": ""})


def sweep_colour(sweep: Sweep) -> Choice[str]:
    return labelled("color", quantity_names(sweep))


def sweep_axis(sweep: Sweep) -> Choice[str]:
    return labelled("along", {name: PARAMETER_NAMES[name] for name in sweep.plan.grid})


def sweep_cell(sweep: Sweep) -> Choice[int]:
    cells = {str(number): (cell_name(sweep.plan, number), number) for number in range(len(sweep.plan.cells))}
    return Choice("cell", cells, str(sweep.best))


PATH_SCALE = Choice("scale", {"normalised": ("Normalised", True), "raw": ("Raw", False)})
PATH_TERMS = Choice("paths", {"all": ("All", False), "pairs": ("Pairs only", True)})
