"""A model, whether trained here or imported. It takes rows in raw units."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kwcore.data.cells.labels import UNKNOWN, label_codes
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import Rows, Schema
from kwcore.data.dataset import Dataset, Label, SparseRows
from kwcore.data.examples import Task
from kwcore.display import card
from kwcore.errors import InputError, listed
from kwcore.model.decision import DecisionFunction, Decisions
from kwcore.model.familiarity import KEPT_ROWS, MIN_ROWS, Familiarity
from kwcore.model.matching.signature import Signature
from kwcore.model.matching.targets import targets_of
from kwcore.model.overlap import was_trained_on
from kwcore.model.ranges import ErrorRange
from kwcore.model.settings import Settings, pair_positions
from kwcore.model.threshold import Threshold
from kwcore.space.additive.links import Link
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, dense, seeded_subset, squared_norms
from kwcore.space.kernels import Kernel
from kwcore.svm.calibration import Calibration
from kwcore.svm.objective import TASK_OF
from kwcore.svm.solvers import LIBSVM, Solver

# (negative, positive); None for the first two classes, or where there are no classes.
ClassPair: TypeAlias = Sequence[Label] | None

# How many times the length of the longest support vector a typical row may have.
_FAR_OUTSIDE = 5


class Direction(NamedTuple):
    """What the sign of a decision stands for. A table of results carries it in `attrs`, for `plot`."""

    task: Task
    target: str | None
    classes: tuple[Label, Label] | None
    places: tuple[int, int] = (0, 1)
    """Where the two classes stand among all."""
    is_logarithmic: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    svm_type: str
    kernel: Kernel
    schema: Schema
    scaler: Scaler
    decisions: Decisions
    classes: tuple[Label, ...] = ()
    target: str | None = None
    settings: Settings | None = None
    """None for an imported model: files do not hold C, nu or epsilon."""
    support: Ints | None = None
    """The row of the data set that each support vector is, if known."""
    reference: Matrix | None = None
    """The scaled rows of its data, if known."""
    takes_any_index: bool = False
    """A LIBSVM model without a range file also sees indices that none of its vectors use."""
    calibration: Calibration | None = None
    error_range: ErrorRange | None = None
    threshold: Threshold | None = None
    """If set, predictions go by the chances and not by the sign of the decision values."""
    saved_rows: Matrix | None = None
    """The `usual_rows` that its file held."""
    validate: Callable[["Model"], "Model"] | None = None
    """Cross-validates, to give this model chances or ranges when they are first asked for."""

    def __repr__(self) -> str:
        sizes = f"{len(self.features)} features"
        if count := self.vectors.shape[0]:
            sizes += f", {count} {self.solver.vector_name}s"
        return f"<Model {self.svm_type}, {self.kernel}, {sizes}>"

    def _repr_html_(self) -> str:
        facts = {"target": self.target, "classes": self.classes and listed(self.classes)}
        facts |= {"features": listed(self.features), **(self.settings.parameters if self.settings else {})}
        return card(self, pd.DataFrame({"": {name: str(fact) for name, fact in facts.items() if fact}}))

    @property
    def task(self) -> Task:
        return TASK_OF[self.svm_type]

    @property
    def vectors(self) -> Matrix:
        """The support vectors or landmarks, scaled. There may be none."""
        return self.decisions.vectors

    @property
    def solver(self) -> Solver:
        return LIBSVM if self.settings is None else self.settings.chosen_solver

    @cached_property
    def features(self) -> tuple[str, ...]:
        """The names of the prepared features, in order."""
        return self.scaler.names(self.schema.given_names or self.schema.names)

    @cached_property
    def term_schema(self) -> Schema:
        """Its features are the factors of the model's terms: the prepared features, or whole columns."""
        return self.decisions.factors(self.schema)

    @property
    def term_names(self) -> tuple[str, ...]:
        """The names of those factors."""
        return self.features if self.term_schema is self.schema else self.term_schema.names

    @property
    def link(self) -> Link:
        """From a regression's decision value to its prediction."""
        return self.decisions.link

    @property
    def class_pairs(self) -> list[tuple[Label, Label] | None]:
        """The `classes` of each decision, in sort order."""
        return [(self.classes[a], self.classes[b]) for a, b in self.decisions.pairs] or [None]

    @property
    def signature(self) -> Signature:
        schema, sees_any_index = self.schema, self.takes_any_index and self.kernel.is_radial
        owners = schema.owners[self.scaler.fillable & (not schema.is_all_sparse)]
        fillable = frozenset(schema.inputs[owner] for owner in owners)
        return Signature(schema.by_column, self.task, self.classes, self.target, fillable, sees_any_index)

    def predict(self, rows: Rows) -> NDArray[Any]:
        """A class or a number for each row; for one-class, 1 for an inlier and −1 for an outlier."""
        model, scaled = self.prepare(rows)
        return self.predictions_from(model.all_decisions(scaled))

    def probabilities(self, rows: Rows) -> pd.DataFrame:
        """The chance of each class: a column a class, in sort order. A table's index is kept.

        The likeliest class is not always the one that `predict` gives, which goes by the decision values.

        Examples
        --------
        >>> data = kwcore.read_data("planted.csv")
        >>> chances = kwcore.train(data, probability=True).probabilities(data)
        >>> list(chances), chances.idxmax(axis=1)[0]
        (['runs', 'stops'], 'stops')
        """
        if not self.classes:
            raise InputError(f"This {self.task} model has no classes, so it gives no chances; use predict.")
        if self.calibration is None:
            raise InputError("This model has no chances. Train it with probability=True, or svm-train -b 1.")
        named = self.schema.named(rows)
        model, scaled = self.prepare(named)
        chances = self.calibration.chances(model.all_decisions(scaled), self.decisions.labels)
        return pd.DataFrame(chances, _index_of(named), list(self.classes))

    def ranges(self, rows: Rows) -> pd.DataFrame:
        """For a regression, the range that holds nine in ten actual values. It widens where the errors do.

        The first call cross-validates, unless the model was trained with `probability=True` or loaded.

        Parameters
        ----------
        rows : as for `predict`

        Returns
        -------
        DataFrame
            `low` and `high`, in the target's units. A table's index is kept.

        Examples
        --------
        >>> data = kwcore.read_data("planted.csv", target="heat")
        >>> ranges = kwcore.train(data, kwcore.Additive()).ranges(data)
        >>> bool(data.table.heat.between(ranges.low, ranges.high).mean() > 0.85)
        True
        """
        if self.task != "regression":
            raise InputError(f"Only a regression has ranges, and this is a {self.task} model.")
        if (error_range := self.validated.error_range) is None:
            raise InputError(
                "This model has no ranges, since its errors on held-out rows are not known. "
                "Give it such rows with their actual values, as model.with_data(read_data(...))."
            )
        named = self.schema.named(rows)
        return pd.DataFrame(error_range.around(self.predict(named)).T, _index_of(named), ["low", "high"])

    def unfamiliar(self, rows: Rows) -> Mask:
        """For each row, whether it is unlike the training rows, so that its prediction is a guess.

        That holds for values that are usual alone and never occur together, and for an unknown level.
        About one in a hundred ordinary rows is marked too.

        Parameters
        ----------
        rows : as for `predict`

        Examples
        --------
        >>> data = kwcore.read_data("planted.csv")
        >>> rows = data.table.head(2).assign(heat=[data.table.heat[0], 1000])
        >>> kwcore.train(data).unfamiliar(rows).tolist()
        [False, True]
        """
        if self.familiarity is None:
            raise InputError(
                f"It takes {MIN_ROWS} training rows to tell what is unlike them, and this model "
                "has fewer. Give it its data, as model.with_data(rows)."
            )
        named = self.schema.named(rows)
        found = self.familiarity.unfamiliar(self.scaler.apply(self.schema.matrix(named)))
        if isinstance(named, pd.DataFrame):
            for name, levels in self.schema.levels.items():
                found |= label_codes(levels, named[name]) == UNKNOWN
        return found

    @property
    def validated(self) -> "Model":
        """This model with chances or ranges, if it has them or can learn them."""
        has_them = self.calibration is not None or self.error_range is not None
        return self if has_them else self._after_validation or self

    @cached_property
    def _after_validation(self) -> "Model | None":
        """Never the model itself, which would then hold itself."""
        return None if self.validate is None or (model := self.validate(self)) is self else model

    @cached_property
    def usual_rows(self) -> Matrix | None:
        """A sample of its prepared rows, or else support vectors where those lie all over the data."""
        rows = self.saved_rows if self.reference is None else self.reference
        if rows is None and (self.task == "regression" or self.kernel.is_radial):
            rows = self.vectors
        if rows is None or rows.shape[0] < MIN_ROWS:
            return None
        return rows[seeded_subset(rows.shape[0], KEPT_ROWS)]

    @cached_property
    def familiarity(self) -> Familiarity | None:
        return None if self.usual_rows is None else Familiarity.of(self.usual_rows, self.schema.indicators)

    def outcomes_from(self, decisions: Floats, chances: Floats | None = None) -> NDArray[Any]:
        """The one rule from decision values to a prediction. A class is given as its position.

        A threshold goes by `chances`, which by default are the model's own.
        """
        if self.threshold is not None and self.calibration is not None:
            if chances is None:
                chances = self.calibration.chances(decisions, self.decisions.labels)
            return self.threshold.outcomes(chances)
        if self.task == "classification":
            return self.decisions.vote(decisions)
        if self.task == "regression":
            return self.link.apply(decisions[:, 0])
        return np.where(decisions[:, 0] > 0, 1, -1)

    def predictions_from(self, decisions: Floats, chances: Floats | None = None) -> NDArray[Any]:
        if not self.classes:
            return self.outcomes_from(decisions)
        labels = np.array(self.classes, dtype=object if isinstance(self.classes[0], str) else None)
        return np.asarray(labels[self.outcomes_from(decisions, chances)])

    def decision_values(self, rows: Rows, classes: ClassPair = None) -> Floats:
        """f for each row. Positive means the second of `classes`; a regression predicts `link` of it."""
        model, scaled = self.prepare(rows)
        return model.decision(classes).values(scaled)

    def all_decisions(self, scaled: Matrix) -> Floats:
        """rows × class pairs."""
        return self.decisions.values(scaled)

    def decision(self, classes: ClassPair = None) -> DecisionFunction:
        index, sign, pair = 0, 1.0, self.class_pairs[0]
        if classes is not None:
            a, b = pair_positions(self.classes, classes)
            index, sign = self.decisions.pairs.index((min(a, b), max(a, b))), 1.0 if a < b else -1.0
            pair = (self.classes[a], self.classes[b])
        shares = np.where(np.arange(len(self.decisions.intercepts)) == index, sign, 0.0)
        return self.decisions.combined(shares, pair)

    def directed(self, result: pd.DataFrame, classes: ClassPair) -> pd.DataFrame:
        """`result`, with the `Direction` of its numbers noted."""
        a, b = (0, 1) if classes is None else pair_positions(self.classes, classes)
        pair = (self.classes[a], self.classes[b]) if len(self.classes) > 1 else None
        result.attrs["direction"] = Direction(self.task, self.target, pair, (a, b), self.link.is_logarithmic)
        return result

    def with_data(self, rows: Rows) -> "Model":
        """This model, with `rows` as the data that effects, the check and `unfamiliar` refer to.

        An imported regression also takes its ranges from a data set with answers that it did not learn from.
        """
        model, scaled = self.prepare(rows)
        if self.settings is None and self.task == "regression" and isinstance(rows, Dataset):
            model = replace(model, validate=partial(_with_errors, targets_of(self.signature, rows)[0]))
        return replace(model, reference=scaled)

    def prepare(self, rows: Rows) -> tuple["Model", Matrix]:
        """The model that applies to `rows` (see `covering`), and those rows scaled for it."""
        named = self.schema.named(rows)
        model = self.covering(named)
        scaled = model.scaler.apply(model.schema.matrix(named))
        for caution in self.range_cautions(scaled):
            warnings.warn(caution, stacklevel=3)
        return model, scaled

    def range_cautions(self, scaled: Matrix | None) -> list[str]:
        """For a LIBSVM model without a range file, whether these rows look as if they needed one."""
        if not self.takes_any_index or scaled is None or not scaled.shape[0]:
            return []
        longest = squared_norms(self.vectors).max(initial=0)
        if not 0 < longest * _FAR_OUTSIDE**2 < np.median(squared_norms(scaled)):
            return []
        return [
            "The rows lie far outside the model's support vectors, so a range file may be missing. "
            "Add the file that 'svm-scale -s' wrote, or give rows that are already scaled."
        ]

    def covering(self, named: pd.DataFrame | SparseRows) -> "Model":
        """This model, with features appended for any other indices in `named` that change its values.

        An index that no support vector uses still adds to the distance in an RBF kernel.
        """
        if not (self.takes_any_index and self.kernel.is_radial):
            return self
        schema = self.schema.covering(named)
        if schema is self.schema:
            return self
        inputs = schema.inputs
        vectors = sparse.csr_array(self.vectors, copy=True)
        vectors.resize((vectors.shape[0], len(inputs)))
        decisions = replace(self.decisions, vectors=vectors if schema.sparse else dense(vectors))
        wider = replace(self, schema=schema, scaler=Scaler.identity(len(inputs)), decisions=decisions)
        return replace(wider, reference=None, saved_rows=None)


def _with_errors(targets: pd.Series | None, model: Model) -> Model:
    """`targets` are those of the model's reference rows. Errors on its training rows would be too small."""
    assert model.reference is not None
    if targets is None or targets.count() < MIN_ROWS or was_trained_on(model, model.reference):
        return model
    known = np.flatnonzero(targets.notna())
    predicted = model.outcomes_from(model.all_decisions(model.reference[known]))
    return replace(model, error_range=ErrorRange.fitted(predicted, targets.to_numpy()[known]))


def _index_of(named: pd.DataFrame | SparseRows) -> pd.Index | None:
    return None if isinstance(named, SparseRows) else named.index
