"""What a model takes and gives: all that matching a file to it needs to know."""

from dataclasses import dataclass

from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Label
from kwcore.data.examples import Task


@dataclass(frozen=True, eq=False)
class Signature:
    schema: Schema
    task: Task
    classes: tuple[Label, ...]
    target: str | None
    fillable: frozenset[str]
    """The inputs in which the model can fill a gap."""
    sees_any_index: bool
    """Whether an index that no support vector uses still changes its values."""
