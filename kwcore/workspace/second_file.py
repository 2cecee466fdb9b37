"""Whether a second file suits a model."""

from kwcore.data.dataset import Dataset, Reading
from kwcore.errors import InputError
from kwcore.model.matching.columns import match_rows
from kwcore.model.model import Model
from kwcore.store.run import Run


class DoesNotFit(InputError):
    """The file was read, but not as rows for this model. Another of its sheets may be."""

    def __init__(self, message: str, reading: Reading) -> None:
        super().__init__(message)
        self.reading = reading


def require_fit(model: Model, data: Dataset) -> None:
    try:
        match_rows(model.signature, data)
    except InputError as error:
        sheet = f" This was its sheet '{data.reading.sheet}'." if len(data.reading.sheets) > 1 else ""
        raise DoesNotFit(f"{error}{sheet}", data.reading) from None


def has_answers(model: Model, second: Run) -> bool:
    """Whether the file gives `model` a score."""
    assert second.data is not None
    try:
        targets = match_rows(model.signature, second.data).targets
    except InputError:  # it was given for a model with other columns
        return False
    return targets is not None and bool(targets.notna().any())
