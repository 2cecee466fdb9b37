"""What uploaded files are, and the model and data that they give."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from kwcore.data.checks.listing import UNDONE_FOR_SCORING
from kwcore.data.choices import carried_over
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Kind, Level
from kwcore.data.shaping.steps import first_name, is_made, sources
from kwcore.errors import InputError
from kwcore.formats.models.model_import import kind_of_file, read_model
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import read_cells, read_data
from kwcore.model.matching.columns import match_rows
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.store import archive, model_file
from kwcore.store.run import Recipe


def names_of(files: Iterable[Source]) -> str:
    return " with ".join(file.name for file in files)


def is_bundle(files: Sequence[Source]) -> bool:
    return len(files) == 1 and archive.kind_of(files[0]) == "bundle"


def by_role(files: Sequence[Source]) -> dict[str, Source]:
    uploads: dict[str, Source] = {}
    for file in files:
        role = {"other": "data"}.get(kind := archive.kind_of(file) or kind_of_file(file), kind)
        if role == "bundle":
            raise InputError(f"{file.name} is a bundle, which holds a whole run. Drop it alone.")
        if role in uploads:
            raise InputError(
                f"{uploads[role].name} and {file.name} are both {role} files. Give one data file, or a "
                "model with its range file and data; a test set can be added on Train."
            )
        uploads[role] = file
    if "ranges" in uploads and "model" not in uploads:
        raise InputError(f"{uploads['ranges'].name} is a range file. Give it together with its model.")
    return uploads


def read_imported(
    files: Mapping[str, Source], options: Mapping[str, Any]
) -> tuple[Recipe, Model, Dataset | None]:
    data = (
        read_data(files["data"], **{"target": "", "undo": UNDONE_FOR_SCORING, **options})
        if "data" in files
        else None
    )
    if archive.kind_of(files["model"]) is None:
        model = read_model(files["model"], files.get("ranges"), names=files.get("names"), data=data)
        return as_imported(model, data)
    if {"ranges", "names"} & set(files):
        raise InputError(f"{files['model'].name} holds its own names and scaling. Add only data to it.")
    return as_imported(model_file.load(files["model"]), data)


def as_imported(model: Model, data: Dataset | None) -> tuple[Recipe, Model, Dataset | None]:
    """A model that was trained elsewhere, with `data` matched to its columns."""
    if data is not None:
        matched = match_rows(model.signature, data)
        notes = [
            replace(remark, level=Level.NOTE)
            for remark in matched.remarks
            if remark.kind in (Kind.MATCHING, Kind.UNUSED)
        ]
        data = replace(matched.data, remarks=(*notes, *matched.data.remarks))
    return Recipe(model.kernel, Settings(model.svm_type)), replace(model, settings=None, support=None), data


def read_second_file(
    file: Source, model: Model, first: Mapping[str, Any], chosen: Mapping[str, Any] | None = None
) -> tuple[Dataset, dict[str, Any]]:
    """Rows for `model`, read with those options of its `first` file that apply, and the options used."""
    options: dict[str, Any] = {
        "target": "",
        "decimal": first.get("decimal"),
        **(chosen or {}),
    }
    options["undo"] = [*UNDONE_FOR_SCORING, *options.get("undo", ())]
    data = read_data(file, **options)

    def adding(more: Mapping[str, Any]) -> Dataset:
        new = {name: value for name, value in more.items() if value and name not in options}
        options.update(new)
        return read_data(file, **options) if new else data

    data = adding(
        {"rename": {own: name for own, name in first.get("rename", {}).items() if own in data.table}}
    )
    if data.remarks_of(Kind.ENCODING) and not first.get("encoding", "utf").lower().startswith("utf"):
        data = adding({"encoding": first["encoding"]})
    steps = model.schema.steps
    if sources(steps, model.schema.inputs)[0] not in data.table:
        data = adding({"transpose": first.get("transpose")})
    same_names = {name: name for name in data.table}
    undone = carried_over({"undo": first.get("undo", ())}, same_names)["undo"]
    if undone := [entry for entry in undone if entry.partition(":")[0] not in options["undo"]]:
        options["undo"] = [*options["undo"], *undone]
        data = read_data(file, **options)
    missing = carried_over({"missing": first.get("missing", {})}, same_names)
    levelled = {first_name(steps, name) for name in model.schema.levels if not is_made(steps, name)}
    codes = [each.name for each in data.columns if each.type == "numeric" and each.name in levelled]
    # A few cells such as "3 kg" and "500 g" would pass for levels.
    amounts = [
        each.name for each in data.columns if each.type != "numeric" and each.name in model.schema.units
    ]
    types = dict.fromkeys(codes, "categorical") | dict.fromkeys(amounts, "numeric")
    return adding(missing | {"types": types | options.pop("types", {})}), options


def cells_as_typed(file: Source, data: Dataset) -> pd.DataFrame:
    """The rows of `data` as they were typed, unless the file's no longer line up with them."""
    cells = read_cells(file, data.reading)
    if data.file_rows is not None:
        return cells.iloc[data.file_rows].reset_index(drop=True)
    return cells if len(cells) == len(data) else data.table
