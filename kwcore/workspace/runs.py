"""One visitor's dealings with runs: anyone with an id may view and branch, only the owner may change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from kwcore.analysis.search.nested import Search
from kwcore.analysis.search.tune import new_search
from kwcore.analysis.validation.costs import STAKES
from kwcore.analysis.validation.estimate import estimate_seconds
from kwcore.data.choices import types_of
from kwcore.data.dataset import Dataset
from kwcore.data.samples import SAMPLES
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import column_names, read_data
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.model.settings import settings_for
from kwcore.model.solver_choice import is_slow
from kwcore.store import ownership
from kwcore.store.bundle import import_bundle, read_bundle
from kwcore.store.database import NotFound
from kwcore.store.deletion import Deletion, Drafts
from kwcore.store.owners import owner_of
from kwcore.store.run import MAX_NOTE, MAX_TITLE, Entry, Recipe, Run, new_id
from kwcore.store.searches import SEARCH, search_from, search_record
from kwcore.workspace import intake, training
from kwcore.workspace.access import Claims
from kwcore.workspace.link_choices import OF_THE_SWEEP
from kwcore.workspace.recipes import recipe_for, with_suited_solver
from kwcore.workspace.rereading import rereading
from kwcore.workspace.second_file import read_like, require_fit
from kwcore.workspace.services import Services

T = TypeVar("T")

# What a link may name beside its run, in words.
_NAMED_RUNS = {"other": "the run to compare with", "rows": "the second file"}


class Runs:
    def __init__(self, services: Services, token: str, claims: Claims | None = None) -> None:
        self.services, self.owner = services, owner_of(token)
        self._store, self._cache, self._claims = services.store, services.cache, claims or {}

    def require_access(self, params: Mapping[str, str]) -> None:
        """Raise unless the visitor is still admitted, and no run of the link is deleted or withdrawn."""
        if (sign_in := self.services.config.sign_in) is not None:
            sign_in.require_admitted(self._claims, self.services.sign_outs)
        if self.is_results_link(params.get("run", "")):  # a publication ignores the rest of the address
            return
        if not all(self.exists(params[name]) for name in ("run", *_NAMED_RUNS) if name in params):
            raise NotFound()

    def open(self, run_id: str) -> Run:
        # Asking the store each time shows at once what another process has deleted or trained.
        entry = self._store.entry(run_id)
        run = self._cache.value((entry.id, "run", entry.has_model), partial(self._load, entry.id))
        return replace(run, owner=entry.owner)

    def is_results_link(self, run_id: str) -> bool:
        return bool(run_id) and self.services.links.run_behind(run_id) is not None

    def gone_from(self, params: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        """What a link names beside its run that is deleted, in words, and the link without that."""
        gone = {
            name: words
            for name, words in _NAMED_RUNS.items()
            if name in params and not self.exists(params[name])
        }
        if "sweep" in params and not self.services.sweeps.exists(params["sweep"]):
            gone["sweep"] = "the sweep"
        stale = {*gone, *(OF_THE_SWEEP if "sweep" in gone else ())}
        return list(gone.values()), {name: value for name, value in params.items() if name not in stale}

    def earlier(self, run: Run) -> Run | None:
        """The trained run that an untrained one was made from, unless that is deleted."""
        return self.open(run.earlier) if run.earlier and self.exists(run.earlier) else None

    def exists(self, run_id: str) -> bool:
        try:
            return bool(self._store.entry(run_id))
        except NotFound:
            return False

    def entry(self, run: Run) -> Entry:
        return self._store.entry(run.id)

    def mine(self) -> list[Entry]:
        return self._store.entries(self.owner)

    def owns(self, run: Run | Entry) -> bool:
        return run.owner == self.owner

    def take_over(self, owner: str) -> None:
        ownership.transfer(self._store.database, owner, self.owner)

    def claim(self, secret: str) -> None:
        """Become the owner of the runs that wait for this secret. It works once."""
        self.take_over(ownership.awaiting(secret))

    def started(self, job: Job[Any]) -> bool:
        """Visitors share jobs, but only the one whose queue holds a job may cancel it."""
        return job.queue.startswith(self.owner)

    def from_files(self, files: Sequence[Source], options: Mapping[str, Any] | None = None) -> Run:
        """A run from a data file, or from a model with any of its range file and data."""
        return self._read(intake.by_role(files), options or {})

    def from_bundle(self, file: Source) -> dict[str, str]:
        """The parameters of the link to what it held."""
        return import_bundle(self._store, self._capped([file], partial(read_bundle, file, self.owner)))

    def from_sample(self, key: str) -> Run:
        sample = SAMPLES[key]
        file = Source(f"{key}.csv", sample.make().to_csv(index=False).encode())
        options: dict[str, Any] = {"target": sample.target, "drop": list(sample.left_out)}
        data = read_data(file, **options)
        recipe = Recipe(sample.kernel, settings_for(data, **sample.options))
        return self._store.save(
            Run(new_id(), self.owner, recipe, {}, options, data=data, sample=key), {"data": file}
        )

    def rows_to_score(
        self, file: Source, run: Run, chosen: Mapping[str, Any] | None = None, asks: bool = False
    ) -> Run:
        """A second file for `run`'s model, read with the `chosen` options.

        If it `asks`, a column under another name is not matched by position, and a missing target is refused
        unless it is among those to "drop".
        """
        assert run.model is not None
        options = dict(chosen or {})
        without = options.pop("drop", ())
        read = partial(intake.read_second_file, file, run.model, run.options, options)
        data, options = self._capped([file], read)
        require_fit(run.model, data, without if asks else None)  # a file that does not fit replaces none
        second = Run(new_id(), self.owner, recipe_for(data, None), {}, options, data=data)
        return self._store.save(second, {"data": file})

    def repeat(self, file: Source, run: Run, chosen: Mapping[str, Any] | None = None) -> Run:
        """Start training `run`'s recipe on a new file that is read like its own. `run` stays as it is."""
        if run.imported or run.model is None:
            raise InputError("Only a run that was trained here can be repeated. Train it on its data first.")
        assert run.data is not None
        first = {**run.options, "types": types_of(run.options, run.data)}
        read = partial(read_like, file, run.model.signature, first, run.recipe.folding.group, chosen or {})
        data, options = self._capped([file], read)
        draft = self._store.save(
            Run(new_id(), self.owner, run.recipe, {}, options, data=data), {"data": file}
        )
        if draft.class_names == run.class_names:
            self._with_stakes_of(run, draft)
        return self.train(draft, however_long=True)

    def with_reading(self, run: Run, changes: Mapping[str, Any]) -> Run:
        """`run` with some reading options changed, or guessed again where None."""
        file = self._store.file(run.files["data"])
        new = rereading(
            run, changes, lambda options: self._capped([file], partial(column_names, file, options))
        )
        return self._read({}, new.options, replace(run, set_aside=new.set_aside), new.recipe)

    def reread(self, run: Run, options: Mapping[str, Any], added: Mapping[str, Source] | None = None) -> Run:
        """A new run from the same files read in another way, or with a file added."""
        return self._read(added or {}, options, run)

    def revise(self, run: Run, recipe: Recipe) -> Run:
        """A new run on the same data, yet to be trained. `run` stays as it is."""
        run = self.open(run.id)  # its fit may have ended since a page read it
        if run.data is None:
            raise InputError(
                "Training needs data, and this model came without. Add its data on the Data page."
            )
        earlier = run.id if run.model is not None else run.earlier
        revised = replace(run, id=new_id(), owner=self.owner, recipe=recipe, model=None, earlier=earlier)
        if run.imported:
            # The stored rows were matched to the model; a new model learns from the file as it is.
            file = self._store.file(run.files["data"])
            data = self._read_table(file, run.options)
            if run.data.target != data.target and run.data.target in data.table:
                data = self._read_table(file, {**run.options, "target": run.data.target})
            revised = replace(
                revised, files={"data": run.files["data"]}, data=data, data_id=None, earlier=None
            )
        return self._with_stakes_of(run, self._store.save(revised))

    def is_long(self, run: Run) -> bool:
        """Whether to estimate the time, and offer a sample, for want of a quicker solver."""
        return run.data is not None and is_slow(run.data, run.recipe.kernel, run.recipe.settings)

    def estimate(self, run: Run) -> Job[float]:
        assert run.data is not None
        task = partial(estimate_seconds, run.data, run.recipe.kernel, run.recipe.settings)
        start = partial(self.services.quick.submit, task, self.owner, self.services.config.time_limit)
        return self._cache.job((run.id, "estimate"), start)

    def train(self, run: Run, recipe: Recipe | None = None, however_long: bool = False) -> Run:
        """Start training a revision of `run`. A long table waits for `however_long`."""
        revised = self.revise(run, with_suited_solver(recipe or run.recipe, run.data, run))
        self._make_way(run)
        if however_long or not self.is_long(revised):
            start = partial(training.start_training, self.services, revised)
            self._cache.job((revised.id, "training"), start, keep=True)
        return revised

    def search(self, run: Run) -> Run:
        """Start the search for the best model. It becomes the model of a revision of `run`."""
        settings = training.settings_to_search(run.recipe.settings)
        revised = self.revise(run, run.recipe)  # should it be cancelled, the user's settings are still there
        self._make_way(run)
        assert revised.data is not None
        self._store.save_result(revised.id, SEARCH, search_record(new_search(revised.data, settings)))
        self.resume_search(revised)
        return revised

    def search_of(self, run: Run) -> Search | None:
        record = self._store.result(run.id, SEARCH)
        return None if record is None else search_from(record)

    def resume_search(self, run: Run) -> None:
        self.require_own(run)
        if (state := self.search_of(run)) is not None and self.open(run.id).model is None:
            self._cache.forget(lambda key: key == (run.id, "training"))
            start = partial(training.start_search, self.services, run, state)
            self._cache.job((run.id, "training"), start, keep=True)

    def running_searches(self) -> list[Entry]:
        """The runs whose search this visitor has under way."""
        jobs = self._cache.unfinished().items()
        own = [key[0] for key, job in jobs if key[1] == "training" and self.started(job)]
        return [self._store.entry(each) for each in own if self._store.result(each, SEARCH) is not None]

    def training(self, run: Run) -> Job[Model] | None:
        return self._cache.find((run.id, "training"))

    def annotate(self, run: Run, title: str, note: str) -> None:
        self.require_own(run)
        if len(title) > MAX_TITLE or len(note) > MAX_NOTE:
            raise InputError(f"A title takes {MAX_TITLE} characters and a note {MAX_NOTE:,}; shorten it.")
        self._store.annotate(run.id, title.strip(), note.strip())

    def plan_deletion(self, run_ids: Sequence[str], drafts: Drafts = "spent") -> Deletion:
        """What `delete` would take, for the confirmation to name."""
        return self._store.plan_deletion(run_ids, drafts)

    def delete(
        self, run_ids: Sequence[str], drafts: Drafts = "spent", confirmed: Deletion | None = None
    ) -> None:
        for run_id in run_ids:
            self.require_own(self._store.entry(run_id))
        taken = self._store.delete(run_ids, drafts, confirmed).taken
        self._cache.forget(lambda key: key[0] in taken)

    def require_own(self, run: Run | Entry) -> None:
        self.require_access({})
        if not self.owns(run):
            raise InputError(
                "Only the browser or account that made this run can change or delete it. Train your own copy."
            )

    def _make_way(self, replaced: Run) -> None:
        """Stop work that would hold up the next model's. A search is wanted for its own sake."""
        wanted = {"training"} if self.search_of(replaced) else set()
        for key, job in self._cache.unfinished().items():
            if key[0] == replaced.id and key[1] not in wanted and self.started(job):
                self._cache.drop(job)

    def _read(
        self,
        uploads: Mapping[str, Source],
        options: Mapping[str, Any],
        base: Run | None = None,
        chosen: Recipe | None = None,
    ) -> Run:
        stored = {} if base is None else base.files
        files = {role: self._store.file(file) for role, file in stored.items()} | dict(uploads)
        model = None
        if "model" in files:
            recipe, model, data = self._capped(
                list(files.values()), partial(intake.read_imported, files, options)
            )
        else:
            data = self._read_table(files["data"], options)
            recipe = chosen or recipe_for(data, base)
        run = Run(new_id(), self.owner, recipe, stored, dict(options), data=data, model=model)
        if base is not None and not uploads:
            run = replace(run, sample=base.sample, set_aside=base.set_aside)
        saved = self._store.save(run, uploads)
        has_same_target = base is not None and base.data and data and base.data.target == data.target
        return self._with_stakes_of(base, saved) if base is not None and has_same_target else saved

    def _with_stakes_of(self, earlier: Run, run: Run) -> Run:
        """What mistakes cost does not change with the model."""
        if (record := self._store.result(earlier.id, STAKES)) is not None:
            self._store.save_result(run.id, STAKES, record)
        return run

    def _read_table(self, file: Source, options: Mapping[str, Any]) -> Dataset:
        return self._capped([file], partial(read_data, file, **options))

    def _capped(self, files: Sequence[Source], read: Callable[[], T]) -> T:
        """The result of `read`, from a worker, so that no file can take the server's memory or time."""
        return self.services.read(intake.names_of(files), read, self.owner)

    def _load(self, run_id: str) -> Run:
        run = self._store.run(run_id)
        if run.data_id is None:
            return run
        data = self._cache.value((run.data_id, "data"), partial(self._store.data, run.data_id))
        return replace(run, data=data).with_reference()
