"""The jobs that give a run its model: one fit, or a search for the best."""

from dataclasses import replace
from functools import partial

from kwcore.analysis.search.nested import Search, search
from kwcore.analysis.training import train_with
from kwcore.analysis.validation.estimate import can_use_landmarks, estimate_seconds
from kwcore.data.columns.scaler import OPTIONAL_STEPS
from kwcore.data.columns.schema import schema_of
from kwcore.jobs.dispatch import Dispatcher
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.model.settings import OPTIONS, Settings
from kwcore.store.codec import scores_record
from kwcore.store.run import Recipe, Run
from kwcore.store.searches import SEARCH, search_record
from kwcore.workspace.services import Services

MAX_LIBSVM_SECONDS = 60
# LIBSVM is timed between these numbers of rows. Below them it is quick, and above them it never is.
_TIMED_ROWS = range(10_000, 100_000)
_SEARCHED = ("cost", "nu", "epsilon", "tolerance", "scaling", *OPTIONAL_STEPS, "solver")


def row_count(run: Run) -> int:
    return min(len(run.data or ()), run.recipe.settings.sample or 10**12)


def has_quicker_solver(run: Run) -> bool:
    assert run.data is not None
    return can_use_landmarks(schema_of(run.data), run.recipe.kernel, run.recipe.settings)


def start_training(services: Services, run: Run, may_switch: bool) -> Job[Model]:
    """With `may_switch`, landmarks stand in where LIBSVM would take over a minute."""
    assert run.data is not None
    data, recipe, rows = run.data, run.recipe, row_count(run)
    may_switch = may_switch and rows >= _TIMED_ROWS.start and has_quicker_solver(run)
    if recipe.settings.solver == "libsvm" and not may_switch:
        task = partial(train_with, data, recipe.kernel, recipe.settings, recipe.folding)
        job = services.quick.submit(task, run.owner, services.config.time_limit)
        return job.then(partial(_keep, services, run, recipe))

    def work(dispatcher: Dispatcher) -> Model:
        settings = recipe.settings
        timing = partial(estimate_seconds, data, recipe.kernel, settings)
        if settings.solver == "libsvm" and (
            rows not in _TIMED_ROWS or dispatcher.call(timing) > MAX_LIBSVM_SECONDS
        ):
            settings = settings.changed(solver="landmarks")
        return _train(services, run, replace(recipe, settings=settings), dispatcher)

    runner = services.sweep_runner() if services.config.scheduler else services.quick
    return Dispatcher(runner, run.owner, services.config.time_limit).in_background(work)


def settings_to_search(settings: Settings) -> Settings:
    """Without what a search chooses. Class weights of the user's own stay."""
    usual = {name: OPTIONS[name].default for name in _SEARCHED}
    usual |= {"class_weights": None} if settings.class_weights == "balanced" else {}
    return settings.changed(**usual).for_type(
        {"nu-svc": "c-svc", "nu-svr": "epsilon-svr"}.get(settings.svm_type, settings.svm_type)
    )


def start_search(services: Services, run: Run, state: Search) -> Job[Model]:
    def save(state: Search) -> None:
        services.store.save_result(run.id, SEARCH, search_record(state))

    def work(dispatcher: Dispatcher) -> Model:
        assert run.data is not None
        settings, limit = settings_to_search(run.recipe.settings), services.config.time_limit
        fixed = ["class_weights"] if settings.class_weights else []
        done, scores = search(run.data, settings, fixed, run.recipe.folding, state, dispatcher, limit, save)
        assert done.chosen is not None
        save(done)
        services.store.save_result(run.id, "scores", scores_record(scores))
        return _train(services, run, Recipe(*done.chosen, run.recipe.folding), dispatcher)

    queue = f"{run.owner} search"
    return Dispatcher(services.sweep_runner(), queue, services.config.time_limit).in_background(work)


def _train(services: Services, run: Run, recipe: Recipe, dispatcher: Dispatcher) -> Model:
    assert run.data is not None
    task = partial(train_with, run.data, recipe.kernel, recipe.settings, recipe.folding)
    model = task(dispatcher.run) if recipe.settings.solver == "landmarks" else dispatcher.call(task)
    return _keep(services, run, recipe, model)


def _keep(services: Services, run: Run, recipe: Recipe, model: Model) -> Model:
    services.store.save_model(run.id, model, recipe)
    services.cache.value((run.id, "run", True), lambda: replace(run, recipe=recipe, model=model))
    return model
