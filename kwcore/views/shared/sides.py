"""What the two signs of a run's values stand for."""

from kwcore.views.parts.wording import Sides, sides_of
from kwcore.workspace.open_run import OpenRun


def run_sides(opened: OpenRun) -> Sides:
    """What negative and positive values stand for, in the link's pair of classes."""
    return sides_of(opened.model, opened.classes)
