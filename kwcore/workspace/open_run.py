"""A run as one visitor has it open: what every view and every result is a function of."""

from dataclasses import dataclass
from functools import cached_property, partial

from kwcore.analysis.effects.rows import background_of, vectors_as_data
from kwcore.analysis.search.nested import Search
from kwcore.analysis.validation.scores import SCORED_ROWS
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.jobs.job import Runner
from kwcore.model.check import MAX_CHECKED_ROWS
from kwcore.model.fitting import preparation_of
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Ints, seeded_subset
from kwcore.store.run import Run
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Params
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services


@dataclass(frozen=True, eq=False)
class OpenRun:
    """A visitor's `runs`, one `run`, and the link's choices as `params`."""

    runs: Runs
    run: Run
    params: Params
    turned_to: ClassPair = None
    """A pair of classes that replaces the link's, as for the decision that settles one row."""

    @property
    def services(self) -> Services:
        return self.runs.services

    @property
    def model(self) -> Model:
        assert self.run.model is not None
        return self.run.model

    @property
    def can_refit(self) -> bool:
        return not self.run.imported and self.model.task != "one-class"

    @cached_property
    def classes(self) -> ClassPair:
        """The two classes whose decision is shown; None for a model without classes."""
        linked = link_choices.classes(self.model).read(self.params)
        return self.turned_to or linked

    @cached_property
    def data(self) -> Dataset:
        """The run's data, or else its support vectors."""
        if self.run.data is not None:
            return self.run.data
        return self.services.cache.value((self.run.id, "vectors"), partial(vectors_as_data, self.model))

    @cached_property
    def sample(self) -> tuple[Dataset, Ints | None]:
        """What a worker is sent of the data, and which rows those are if they are not all."""
        if len(self.data) <= SCORED_ROWS:
            return self.data, None

        def draw() -> tuple[Dataset, Ints]:
            chosen = seeded_subset(len(self.data), SCORED_ROWS)
            if not self.run.imported:
                chosen = self.run.recipe.settings.examples(self.data).sample(SCORED_ROWS).positions
            return self.data.take(chosen), chosen

        # A change of C or of the kernel draws the same rows, and drawing them encodes the whole table.
        source = self.run.id if self.run.imported else self.run.data_id
        return self.services.cache.value((source, "sample", preparation_of(self.run.recipe.settings)), draw)

    @cached_property
    def background(self) -> Dataset:
        """The rows that stand for an ordinary row."""
        size = link_choices.background_size().read(self.params)
        return background_of(self.data, size, link_choices.seed(self.params))

    @property
    def second_run(self) -> Run | None:
        """The second file that the link names."""
        if "rows" not in self.params:
            return None
        if (other := self.runs.open(self.params["rows"])).data is None:
            raise link_choices.BadLink("rows", other.id)
        return other

    @property
    def shown_file(self) -> Run | None:
        """The second file, if it is its rows that the link shows."""
        return self.second_run if link_choices.among(self.params).read(self.params) == "file" else None

    def other(self) -> "OpenRun | None":
        """The run that the link compares this one with."""
        if (other_id := self.params.get("other")) is None:
            return None
        other = self.runs.open(other_id)
        if other.model is None:
            raise InputError("The run to compare with is not trained. Open it and train it first.")
        return OpenRun(self.runs, other, {})

    def search(self) -> Search | None:
        """The search that chose this model, if one did."""
        return self.runs.search_of(self.run)

    @property
    def runner_for_all_rows(self) -> Runner:
        """Where work on every row goes: a long table stays in the server, since a worker needs a copy."""
        return self.services.threads if len(self.data) > SCORED_ROWS else self.services.quick

    def operations(self, terms: int = 0) -> float:
        """Roughly how many operations it takes to evaluate the kernel, and this many terms, on the data."""
        vectors, width = self.model.vectors.shape
        count = max(vectors, min(len(self.data), MAX_CHECKED_ROWS))
        return float(count * (vectors * (min(width, 1000) + 200) + 4 * terms) + 1000 * terms)
