"""The jobs that give a run its model: one fit, or a search for the best."""

from dataclasses import replace
from functools import partial

from kwcore.analysis.search.nested import Search, search
from kwcore.analysis.training import train_with
from kwcore.data.columns.scaler import OPTIONAL_STEPS
from kwcore.jobs.dispatch import Dispatcher
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.model.settings import OPTIONS, Settings
from kwcore.store.codec import scores_record
from kwcore.store.run import Recipe, Run
from kwcore.store.searches import SEARCH, search_record
from kwcore.workspace.services import Services

_SEARCHED = ("cost", "nu", "epsilon", "tolerance", "scaling", *OPTIONAL_STEPS, "solver")


def start_training(services: Services, run: Run) -> Job[Model]:
    assert run.data is not None
    recipe, limit = run.recipe, services.config.time_limit
    if recipe.settings.chosen_solver.works_in_parts:
        runner = services.sweep_runner() if services.config.scheduler else services.quick
        return Dispatcher(runner, run.owner, limit).in_background(partial(_train, services, run, recipe))
    task = partial(train_with, run.data, recipe.kernel, recipe.settings, recipe.folding)
    return services.quick.submit(task, run.owner, limit).then(partial(_keep, services, run, recipe))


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
    model = task(dispatcher.run) if recipe.settings.chosen_solver.works_in_parts else dispatcher.call(task)
    return _keep(services, run, recipe, model)


def _keep(services: Services, run: Run, recipe: Recipe, model: Model) -> Model:
    services.store.save_model(run.id, model, recipe)
    services.cache.value((run.id, "run", True), lambda: replace(run, recipe=recipe, model=model))
    return model
