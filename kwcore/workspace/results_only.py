"""A run as the holder of a results-only link gets it. The rows are not hidden in it: they are not there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from kwcore.analysis.terms.text import with_common_names
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import reading_remarks
from kwcore.errors import RowsWithheld
from kwcore.store.run import Run, StoredFile
from kwcore.workspace.row_view import NARROWING

# They name other runs or single rows, or would let many small samples of the rows be looked at.
_CHOICES_OF_ROWS = ("other", "by", "rows", "row", "edits", "order", "background", "seed", *NARROWING)


class Withheld:
    """Stands in for whatever holds rows. It tells their number, and refuses all else."""

    def __init__(self, shape: tuple[int, ...] = (0,)) -> None:
        self.shape = shape

    def __len__(self) -> int:
        return self.shape[0]

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise RowsWithheld

    __getattr__ = __getitem__ = __iter__ = __array__ = __reduce__ = _refuse


def withheld(rows: Any) -> Any:
    return None if rows is None else Withheld(getattr(rows, "shape", (0,)))


@dataclass(frozen=True, eq=False, kw_only=True)
class ResultsOnlyRun(Run):
    behind: Run
    """For `whole` alone."""

    results_only = True

    def require_rows(self) -> None:
        raise RowsWithheld


def without_rows(run: Run, link_id: str) -> Run:
    """Built from a list of what may be seen, so that whatever a run gains later stays out."""
    behind = whole(run)
    assert run.model is not None and behind.model is not None
    model = replace(
        run.model, vectors=withheld(run.model.vectors), reference=withheld(run.model.reference), support=None
    )
    if model.schema.words:
        model = replace(model, schema=with_common_names(behind.model))
    return ResultsOnlyRun(
        id=link_id,
        owner="",
        recipe=run.recipe,
        files={role: StoredFile(file.name, blob="") for role, file in run.files.items()},
        data_id=run.data_id and link_id,
        data=None if run.data is None else _outline(run.data),
        model=model,
        behind=behind,
    )


def whole(run: Run) -> Run:
    """The run itself, to work out what may be shared. It must never reach a page."""
    return run.behind if isinstance(run, ResultsOnlyRun) else run


def choices_without_rows(params: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in params.items() if name not in _CHOICES_OF_ROWS}


def _outline(data: Dataset) -> Dataset:
    """Notes and warnings may quote cells."""
    warning = f"The full link shows {counted(len(data.warnings), 'warning')} about this data. Ask its owner."
    return Dataset(
        data.name,
        withheld(data.table),
        data.columns,
        data.target,
        withheld(data.sparse),
        remarks=reading_remarks((), [warning] if data.warnings else []),
    )
