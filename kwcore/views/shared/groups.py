"""A run's groups that stand out, which all runs on the same table and folds share."""

from functools import partial

from kwcore.analysis.groups.segments import MAX_GROUPS, Group, Segments, find_segments
from kwcore.analysis.validation.folds import Folding
from kwcore.data.dataset import Label
from kwcore.jobs.job import Job
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.group_words import GroupWords
from kwcore.views.shared.predictions import goal_choice
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

SEARCHING = "Looking for groups that stand out"


def has_groups(opened: OpenRun) -> bool:
    """Whether the run has rows with their answers, in which to look for groups."""
    data = opened.run.data
    return data is not None and data.target is not None and opened.model.task != "one-class"


def table_groups(opened: OpenRun) -> Job[Segments]:
    """Toward the link's goal, for a run that `has_groups`."""
    goal, classes = goal_choice(opened).read(opened.params), opened.model.classes
    label, is_high = (classes[goal], True) if classes else (None, bool(goal))
    return _table_groups(opened, label, is_high, opened.run.recipe.folding)


@result(of_data=True)
def _table_groups(opened: OpenRun, label: Label | None, is_high: bool, folding: Folding) -> Work[Segments]:
    return Work(
        partial(find_segments, opened.data, label, is_high, folding), runner=opened.runner_for_all_rows
    )


def group_choice(opened: OpenRun) -> Choice[Group | None]:
    """It offers no group until they are found."""
    options: dict[str, tuple[str, Group | None]] = {"all": ("All rows", None)}
    if has_groups(opened) and (job := table_groups(opened)).succeeded:
        words, groups = GroupWords(job.result()), enumerate(job.result().groups, 1)
        options |= {str(number): (unmarked(words.short_rule(group)), group) for number, group in groups}
    return Choice("group", options)


def linked_group(opened: OpenRun) -> Group | None:
    """None also if the link's number is past the last group, as it may be after a change of the folds."""
    if link_choices.number(opened.params, "group", 1, MAX_GROUPS) is None:
        return None
    return group_choice(opened).options.get(opened.params["group"], ("", None))[1]
