"""Where a run's threshold lives: in the link, and for links that name none, as its owner last set it."""

from kwcore.analysis.validation.costs import STAKES, Stakes
from kwcore.model.model import Model
from kwcore.store.store import Store
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Params
from kwcore.workspace.open_run import OpenRun

_NUMBERS = {"miss": "miss", "alarm": "alarm", "capacity": "capacity", "percent": "threshold"}


def stakes_of(opened: OpenRun, usual_goal: int) -> Stakes:
    """The stakes of a run with classes. Reading them takes the choices `OF_THE_THRESHOLD`."""
    model, params = opened.model, opened.params
    is_in_link = any(name in params for name in link_choices.OF_THE_THRESHOLD)
    if not is_in_link and (stored := stored_stakes(opened.services.store, opened.run.id, model)):
        return stored
    goal = link_choices.number(params, "act", 0, len(model.classes) - 1)
    goal = link_choices.goal(model, usual_goal).read(params) if goal is None else goal
    return Stakes(
        str(model.classes[goal]),
        miss=link_choices.limit(params, "miss"),
        alarm=link_choices.limit(params, "alarm"),
        capacity=link_choices.number(params, "capacity", 1, 10**12),
        percent=link_choices.limit(params, "threshold"),
    )


def stored_stakes(store: Store, run_id: str, model: Model) -> Stakes | None:
    """None if none were set, or for a class that the model lacks."""
    record = store.result(run_id, STAKES)
    return stakes if record and (stakes := Stakes.read(record)).goal_in(model) is not None else None


def set_stakes(opened: OpenRun, stakes: Stakes) -> Params:
    """The link with these stakes. If the visitor owns the run, they are stored with it too."""
    stakes.require_rows(len(opened.data))
    if opened.runs.owns(opened.run):
        opened.services.store.save_result(opened.run.id, STAKES, stakes.record())
    numbers = {choice: getattr(stakes, name) for name, choice in _NUMBERS.items()}
    named = {choice: f"{number:.15g}" for choice, number in numbers.items() if number is not None}
    others = {name: value for name, value in opened.params.items() if name not in numbers}
    return others | named | dict.fromkeys(("act", "goal"), str(stakes.goal_in(opened.model)))
