"""A model from Python as a run in the dashboard."""

import webbrowser
from pathlib import Path
from typing import Any

import numpy as np

from kwcore.cli import running
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_data
from kwcore.model.fitting import reference_rows
from kwcore.model.model import Model
from kwcore.store import model_file, ownership
from kwcore.store.run import Recipe, Run, new_id
from kwcore.store.store import Store
from kwcore.workspace import reach
from kwcore.workspace.config import Config
from kwcore.workspace.intake import as_imported


def show(model: Model, data: Any = None, *, browser: bool = True) -> str:
    """Store a model as a run, and open it in the dashboard, which is started if none is running.

    It prints an owner's link, which gives the run to the browser that opens it first. The link that is
    returned never does, so pass that one on. `kernel-weights stop` ends the dashboard.

    Parameters
    ----------
    model : a trained, loaded or imported model
    data : the data set that it was trained on, or other rows to score it on, or None
    browser : whether to open the owner's link too

    Returns
    -------
    str
        The link to its weights.

    Examples
    --------
    >>> data = kwcore.read_data("planted.csv")
    >>> link = kwcore.show(kwcore.train(data), data)  # doctest: +SKIP
    """
    if not isinstance(model, Model):
        raise InputError(f"A {type(model).__name__} is not a model; pass what train or load gives.")
    config = Config.from_environment()
    claim = ownership.new_claim()
    run = store_run(Store(config.home), model, data, ownership.awaiting(claim))
    link = reach.address(running.address(config), "weights", {"run": run.id})
    owners_link = reach.owners_link(link, claim)
    print(f"Open this link yourself. It makes the run yours, once: {owners_link}")
    if browser:
        webbrowser.open(owners_link)
    return link


def store_run(store: Store, model: Model, data: Any, owner: str) -> Run:
    if data is not None and not isinstance(data, Dataset):
        columns = read_data(data, target="").columns
        data = read_data(
            data, target=model.target if any(each.name == model.target for each in columns) else ""
        )
    uploads, options = ({}, {}) if data is None else ({"data": _file_of(data)}, _options_of(data))
    if model.settings is not None and data is not None and _was_trained_on(model, data):
        recipe = Recipe(model.kernel, model.settings)
    else:
        uploads["model"] = Source("model.kwmodel", model_file.file_of(model))
        recipe, model, data = as_imported(model, data)
    run = Run(new_id(), owner, recipe, {}, options, data=data, model=model)
    return store.save(run.with_reference(), uploads)


def _was_trained_on(model: Model, data: Dataset) -> bool:
    """Only then does cross-validating its settings on `data` tell how good it is."""
    assert model.settings is not None
    if model.reference is None or (data.target, data.features) != (
        model.target,
        model.schema.by_column.inputs,
    ):
        return False
    examples = model.settings.examples(data)
    kept = reference_rows(len(examples), model.kernel, model.settings)
    prepared = model.prepare(data.take(examples.positions[kept]))[1]
    return prepared.shape == model.reference.shape and not (abs(prepared - model.reference) > 1e-9).sum()


def _file_of(data: Dataset) -> Source:
    """A run keeps the file that it was read from, so that it can be read in another way."""
    stem = Path(data.name).stem
    if data.sparse is None:
        return Source(f"{stem}.parquet", data.table.to_parquet(index=False))
    rows, indices = data.sparse.values, np.array([name[1:] for name in data.sparse.names])
    labels = np.zeros(len(data)) if data.target is None else data.table[data.target]
    lines = (
        " ".join([str(label), *map("{}:{}".format, indices[rows.indices[start:end]], rows.data[start:end])])
        for label, start, end in zip(labels, rows.indptr[:-1], rows.indptr[1:], strict=True)
    )
    return Source(f"{stem}.txt", "\n".join(lines).encode())


def _options_of(data: Dataset) -> dict[str, Any]:
    unused = [each.name for each in data.columns if not each.used and each.name != data.target]
    types = {each.name: each.type for each in data.columns if each.used and each.type != "numeric"}
    return {"target": data.target or "", "types": types, "drop": unused, "undo": ["all"]}
