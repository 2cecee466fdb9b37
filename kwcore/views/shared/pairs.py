"""The pairs that hold in the data, and how one is described."""

from dataclasses import replace
from functools import partial

import numpy as np

from kwcore.analysis.trust.contrasts import Split, is_reversal
from kwcore.analysis.trust.pair_tests import FoundPair, PairTests, find_pairs
from kwcore.analysis.validation.folds import Folding
from kwcore.jobs.job import Job
from kwcore.model.model import ClassPair, Model
from kwcore.model.settings import Settings
from kwcore.space.terms import term_name
from kwcore.views.parts.digits import digits_for, percent, plain_number
from kwcore.views.parts.evidence import Terms
from kwcore.views.parts.section import Link, Part
from kwcore.views.parts.wording import class_text, mark
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def pair_test_results(opened: OpenRun) -> Job[PairTests]:
    """The tests of all pairs. They read only the rows, so runs that differ in kernel or C share them."""
    recipe = opened.run.recipe
    settings = Settings("c-svc" if opened.model.classes else "epsilon-svr", gaps=recipe.settings.gaps)
    return _pair_tests(opened, settings, replace(recipe.folding, count=2))


@result("classes", of_data=True)
def _pair_tests(opened: OpenRun, settings: Settings, folding: Folding) -> Work[PairTests]:
    return Work(partial(find_pairs, opened.sample[0], settings, opened.classes, folding))


def known_pairs(opened: OpenRun) -> tuple[FoundPair, ...]:
    """The pairs that were found; none until the tests are in."""
    return job.result().found if opened.can_refit and (job := pair_test_results(opened)).succeeded else ()


def finished_tests(opened: OpenRun) -> PairTests | None:
    """None until the tests are in, and if no pair could be tested."""
    if not opened.can_refit or not (job := pair_test_results(opened)).succeeded:
        return None
    return None if job.result().table.empty else job.result()


def of_found_pair(pair: FoundPair, *parts: Part) -> Terms:
    """Parts about a pair that was found. Each of its four groups has many rows."""
    return Terms(np.arange(1), lambda _: parts, lambda: [term_name(pair.features)])


def pair_link(first: int, second: int) -> Link:
    return Link("interactions", {"first": first, "second": second, "interactions": "pair"})


def observed_name(model: Model, classes: ClassPair) -> str:
    """What the mean of the target is called."""
    return f"mean {mark(model.target)}" if classes is None else f"share of {class_text(model, classes[1])}"


def pair_sentence(pair: FoundPair, model: Model, classes: ClassPair) -> str:
    if (contrast := pair.contrast) is None:
        return f"The effect of {mark(pair.features[0])} depends on {mark(pair.features[1])}."
    first, second, changes = mark(contrast.first.column), mark(contrast.second.column), contrast.changes
    how, side = (
        ("reversed", 1) if is_reversal(changes) else ("larger", int(abs(changes[1]) > abs(changes[0])))
    )
    said = f"The effect of {first} is {how} where {second} is {_split_text(contrast.second)[side]}."
    if (means := contrast.means) is None:
        return said
    told = percent if classes is not None else partial(plain_number, digits=digits_for(means) - 1)
    there, elsewhere = (list(map(told, means[:, k])) for k in (side, 1 - side))
    before, after = _split_text(contrast.first)
    return (
        f"{said} There, the {observed_name(model, classes)} is {there[0]} if {first} is {before}, and "
        f"{there[1]} if it is {after}; elsewhere, {elsewhere[0]} and {elsewhere[1]}."
    )


def split_labels(split: Split) -> tuple[str, str]:
    """The rows that do not meet the condition, and those that do."""
    match split.kind, [bound if isinstance(bound, str) else plain_number(bound) for bound in split.bounds]:
        case "present", _:
            return "absent", "present"
        case "is", [level]:
            return f"not {level}", level
        case "is", [other, level]:
            return other, level
        case "above", [middle]:
            return f"up to {middle}", f"above {middle}"
        case _, bounds:
            return "between {} and {}".format(*bounds), "below {} or above {}".format(*bounds)


def _split_text(split: Split) -> tuple[str, ...]:
    labels = split_labels(split)
    return tuple(map(mark, labels)) if split.kind == "is" else labels
