"""A new file for a run: as rows for its model, or read like its own file so that the analysis is repeated."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from kwcore.data.choices import COLUMN_OPTIONS, carried_over
from kwcore.data.dataset import Dataset, Reading
from kwcore.data.remarks import Remark, Remedy
from kwcore.data.roles import CONSTANT, EMPTY, GIVES_TARGET_AWAY
from kwcore.data.shaping.steps import filters, first_name, is_made, sources
from kwcore.errors import InputError
from kwcore.formats.source import Source
from kwcore.formats.tables.data_file import column_names, read_data
from kwcore.formats.tables.workbook import NoSuchSheet
from kwcore.model.matching.columns import columns_by_name, match_rows
from kwcore.model.matching.mismatches import input_columns, mismatches, target_columns
from kwcore.model.matching.signature import Signature
from kwcore.model.model import Model
from kwcore.store.run import Run

Options = Mapping[str, Any]


class DoesNotFit(InputError):
    """The file was read, but not as rows for this model. Another sheet may be, or answers to `questions`."""

    def __init__(self, message: str, reading: Reading, questions: Sequence[Remark] = ()) -> None:
        super().__init__(message, reading, questions)
        self.message, self.reading, self.questions = message, reading, questions

    def __str__(self) -> str:
        sheet = f" This was its sheet '{self.reading.sheet}'." if len(self.reading.sheets) > 1 else ""
        return self.message + sheet


def layout_of(options: Options) -> dict[str, Any]:
    """Those of `read_data`'s options that say where a file's table is, and not what its columns are for."""
    return {name: value for name, value in options.items() if name not in COLUMN_OPTIONS}


def resembles(model: Signature, data: Dataset) -> bool:
    """Whether a table has at least half of the model's columns, by name."""
    needed = input_columns(model)
    return 2 * len(columns_by_name(needed, list(data.table))) >= len(needed)


def require_fit(model: Model, data: Dataset, without: Sequence[str] | None = None) -> None:
    """Refuse rows that the model cannot score. Given `without`, ask about any other column that is amiss."""
    signature, refusal = model.signature, ""
    try:
        match_rows(signature, data)
    except InputError as error:
        refusal = str(error)
    if not refusal and without is None:
        return
    answers = [name for name in target_columns(signature) if name not in (without or ())]
    needed = [*input_columns(signature), *(() if without is None else answers)]
    questions = []
    if data.sparse is None and not signature.schema.indexed:
        spelt = columns_by_name(needed, list(data.table))
        needed = [name for name in needed if spelt.get(name, name) == name]
        questions = mismatches(signature, data, needed, answers, is_refit=False)
        # A model takes an unknown level as a gap, and says so.
        questions = [each for each in questions if refusal or each.columns[0] not in data.table]
    if refusal or questions:
        raise DoesNotFit(refusal or _all_of(questions), data.reading, questions)


def has_answers(model: Model, second: Run) -> bool:
    """Whether the file gives `model` a score."""
    assert second.data is not None
    try:
        targets = match_rows(model.signature, second.data).targets
    except InputError:  # it was given for a model with other columns
        return False
    return targets is not None and bool(targets.notna().any())


def read_like(
    file: Source, model: Signature, first: Options, group: str | None, chosen: Options
) -> tuple[Dataset, dict[str, Any]]:
    """A file with the options, steps, target and features of the `first` one, and the options that give it.

    `group` is the column of the folds. `chosen` are further options, such as the answers to `DoesNotFit`.
    """
    if model.schema.indexed:  # LIBSVM data has no columns to miss: an absent index is zero
        return read_data(file, **(options := {**first, **chosen})), options
    steps = model.schema.steps
    fixed = [*target_columns(model), *sources(steps, [step.of[0] for step in filters(steps)])]
    fixed += sources(steps, [group] if group else [])
    without = set(chosen.get("drop", ())) - set(fixed)
    needed = [name for name in dict.fromkeys([*input_columns(model), *fixed]) if name not in without]
    layout, names = _layout(file, first, chosen, needed)

    kept = {name: name for name in names if name not in without}
    target = first_name(steps, model.target or "")
    carried = carried_over(_with_what_was_found({**first, "target": target}, model, names), kept)
    more = {name: value for name, value in chosen.items() if name in COLUMN_OPTIONS}
    more["drop"] = [name for name in names if name in without]
    if not isinstance(more.get("missing", {}), Mapping):
        more["missing"] = dict.fromkeys(names, more["missing"])
    options = Remedy("", more).applied_to(carried) | layout
    options = {name: value for name, value in options.items() if name in COLUMN_OPTIONS or name in layout}

    unshaped = _unshaped(file, model, options, kept, chosen.get("types", {}))
    if unshaped.sparse is None:
        asked = [name for name in needed if name not in chosen.get("types", {}) or name not in names]
        if questions := mismatches(model, unshaped, asked, set(needed) - set(fixed), is_refit=True):
            raise DoesNotFit(_all_of(questions), unshaped.reading, questions)
    data = read_data(file, **options)
    if data.sparse is not None or not (roles := _same_roles(model, data, options, chosen.get("use", ()))):
        return data, options
    options = Remedy("", roles).applied_to(options)
    return read_data(file, **options), options


def _layout(
    file: Source, first: Options, chosen: Options, needed: Sequence[str]
) -> tuple[dict[str, Any], list[str]]:
    """The first file's layout as far as this one has it, and the names of the columns that it gives."""
    layout = layout_of(first)
    renamed = layout.pop("rename", {})
    with suppress(UnicodeDecodeError):  # a code page would garble a file that is in Unicode this time
        file.content.decode()
        layout.pop("encoding", None)
    layout |= {name: value for name, value in layout_of(chosen).items() if name != "rename"}
    try:
        names = column_names(file, layout)
    except NoSuchSheet:
        if "sheet" in chosen:
            raise
        del layout["sheet"]
        names = column_names(file, layout)
    alike = {own: name for name, own in columns_by_name(needed, names).items() if own != name}
    given = chosen.get("rename", {})
    earlier = {
        own: name for own, name in (alike | renamed).items() if own in names and name not in given.values()
    }
    if rename := earlier | given:
        layout["rename"] = rename
        names = column_names(file, layout)
    return layout, names


def _with_what_was_found(first: Options, model: Signature, names: Sequence[str]) -> dict[str, Any]:
    """Types and codes for gaps that were guessed from the first file are not left to be guessed again."""
    schema, steps = model.schema, model.schema.steps
    own = {name: first_name(steps, name) for name in schema.by_column.inputs if not is_made(steps, name)}
    types = {own[name]: "categorical" for name in schema.levels if name in own}
    codes = {first_name(steps, name): list(codes) for name, codes in schema.gap_codes.items() if codes}
    missing = first.get("missing", {})
    missing = missing if isinstance(missing, Mapping) else {name: list(missing) for name in names}
    return Remedy("", {**first, "missing": missing}).applied_to({"types": types, "missing": codes})


def _unshaped(
    file: Source, model: Signature, options: Options, names: Mapping[str, str], retyped: Options
) -> Dataset:
    """The file's own columns, with no type forced on one that could not take it."""
    steps = model.schema.steps
    types = {first_name(steps, name): kind for name, kind in options.get("types", {}).items()}
    plain = {
        "types": {name: kind for name, kind in types.items() if kind != "numeric" or name in retyped},
        "missing": {first_name(steps, name): values for name, values in options["missing"].items()},
        "use": [first_name(steps, name) for name in model.schema.by_column.inputs],
    }
    return read_data(file, "", undo="all", **layout_of(options), **carried_over(plain, names))


def _same_roles(
    model: Signature, data: Dataset, options: Options, wanted: Sequence[str]
) -> dict[str, list[str]]:
    """What makes the features the model's. One that is now useless, or gives the target away, stays out."""
    steps, inputs = data.steps, set(model.schema.by_column.inputs)
    stays_out = (CONSTANT, EMPTY, GIVES_TARGET_AWAY)
    present = {*data.table, *(name for step in steps for name in step.of)} - set(options["drop"])
    left_out = {column.name: column.reason for column in data.columns if not column.used}
    use = [
        name
        for name in model.schema.by_column.inputs
        if name not in data.features and left_out.get(name) not in stays_out
        if present >= set(sources(model.schema.steps, [name])) and name not in options["drop"]
    ]
    drop = [name for name in data.features if name not in inputs and name not in wanted]
    roles = {
        "use": [first_name(steps, name) for name in use],
        "drop": [first_name(steps, name) for name in drop],
    }
    return {option: names for option, names in roles.items() if names}


def _all_of(questions: Sequence[Remark]) -> str:
    more = f" And {len(questions) - 5:,} more columns differ." if len(questions) > 5 else ""
    return " ".join(question.sentence for question in questions[:5]) + more
