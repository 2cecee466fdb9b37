"""A run: files, how they were read, what is to be trained on them, and the model once there is one."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kwcore.analysis.validation.folds import Folding
from kwcore.data.dataset import Dataset, as_label, labels_in_order, sorted_labels
from kwcore.model.fitting import reference_rows
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.space.kernels import Kernel, make_kernel
from kwcore.store.layouts import FOLDING

MAX_TITLE = 200
MAX_NOTE = 5000


def new_id() -> str:
    """128 random bits. Knowing an id is what lets someone see a run."""
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Recipe:
    kernel: Kernel
    settings: Settings
    folding: Folding = field(default_factory=Folding)

    def to_json(self) -> dict[str, Any]:
        kernel = {"name": self.kernel.name, **self.kernel.parameters}
        return {
            "kernel": kernel,
            "settings": self.settings.parameters,
            "folding": FOLDING.record(self.folding),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Recipe":
        kernel = make_kernel(record["kernel"]["name"], record["kernel"])
        return cls(kernel, Settings.of(record["settings"]), FOLDING.read(record["folding"]))


@dataclass(frozen=True)
class StoredFile:
    name: str
    blob: str


@dataclass(frozen=True, eq=False)
class Run:
    """Only its title and note ever change, apart from getting its model. Any other change is a new run."""

    id: str
    owner: str
    recipe: Recipe
    files: Mapping[str, StoredFile]
    """The uploads by role: data, model, ranges, names."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The arguments that `read_data` was given."""
    data_id: str | None = None
    data: Dataset | None = None
    model: Model | None = None
    earlier: str | None = None
    """The run to show for as long as this one has no model."""
    sample: str | None = None
    """The key of the sample that the data is."""
    set_aside: Sequence[Mapping[str, Any]] = ()
    """What was chosen for other tables of the same file, such as its other sheets."""

    def record(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.to_json(),
            "files": {role: {"name": file.name, "blob": file.blob} for role, file in self.files.items()},
            "options": self.options,
            "checked": True,
            "data": self.data_id,
            "earlier": self.earlier,
            "sample": self.sample,
            "set aside": self.set_aside,
        }

    @classmethod
    def from_record(cls, run_id: str, owner: str, record: Mapping[str, Any]) -> "Run":
        """Without its data and model."""
        return cls(
            id=run_id,
            owner=owner,
            recipe=Recipe.from_json(record["recipe"]),
            files={role: StoredFile(file["name"], file["blob"]) for role, file in record["files"].items()},
            # A table from before the checks is read again without them, so that it stays the same table.
            options={**record["options"], **({} if record.get("checked") else {"undo": ["all"]})},
            data_id=record["data"],
            earlier=record["earlier"],
            sample=record["sample"],
            set_aside=record.get("set aside", ()),
        )

    def with_reference(self) -> "Run":
        """A stored model lacks the prepared rows of its data."""
        model, data = self.model, self.data
        if model is None or data is None:
            return self
        if model.settings is None:
            return replace(self, model=model.with_data(data))
        rows = model.settings.examples(data).raw
        kept = reference_rows(rows.shape[0], model.kernel, model.settings)
        return replace(self, model=replace(model, reference=model.scaler.apply(rows[kept])))

    @property
    def imported(self) -> bool:
        return "model" in self.files

    @property
    def class_names(self) -> list[str]:
        """The values of the target, taken as classes."""
        if self.data is None or self.data.target is None:
            return []
        return [str(label) for label in sorted_labels(self.data.table[self.data.target].dropna().unique())]

    @property
    def target_order(self) -> list[str]:
        """The target's levels as a chart should list them. A model's classes are sorted."""
        if self.data is None or self.data.target is None or not self.data.has_classes:
            return []
        return [str(label) for label in labels_in_order(self.data.table[self.data.target])]

    @property
    def class_sizes(self) -> list[int]:
        """The rows of each class that the model has or will have; for a model file, its support vectors."""
        if self.imported and self.model is not None:
            return [
                count
                for _, count in sorted(
                    zip(self.model.decisions.labels, self.model.decisions.counts, strict=True)
                )
            ]
        if self.data is None or self.data.target is None or self.recipe.settings.task != "classification":
            return []
        table = self.data.table
        if self.recipe.settings.gaps == "drop":
            table = table.dropna(subset=table.columns.intersection(self.data.features))
        sizes = {
            as_label(label): size for label, size in table[self.data.target].value_counts().items() if size
        }
        return [sizes[label] for label in sorted_labels(sizes)]

    @property
    def main_file(self) -> StoredFile:
        return self.files["model" if self.imported else "data"]


@dataclass(frozen=True)
class Entry:
    """What a list of runs shows."""

    id: str
    owner: str
    created: float
    title: str
    note: str
    file: str
    recipe: Recipe
    has_model: bool
    imported: bool
    target: str | None
    which_rows: str = ""
    """The rows that its steps keep, if not all."""


@dataclass(frozen=True)
class SweepRecord:
    id: str
    run: str
    """The run that holds it: the one that it began from, until that is deleted."""
    owner: str
    data_id: str | None
    recipe: Recipe
    """What is the same in every cell."""
    grid: Mapping[str, list[float]]
    cancelled: bool = False
    created: float | None = field(default_factory=time.time)
    """None for a sweep of store format 1."""

    def applies_to(self, run: Run) -> bool:
        """Whether `run` learns the same task from the same rows, and so can show this sweep."""
        ours, theirs = self.recipe.settings, run.recipe.settings
        same_task = (ours.task, ours.gaps) == (theirs.task, theirs.gaps)
        return same_task and self.data_id == run.data_id and not run.imported
