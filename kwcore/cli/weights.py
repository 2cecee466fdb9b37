"""kernel-weights weights"""

import warnings
from argparse import Namespace
from typing import Any

import pandas as pd

from kwcore.analysis.training import train
from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.cli import options as flags
from kwcore.cli.output import print_csv, print_json, print_table, printable
from kwcore.errors import InputError
from kwcore.formats.models.model_import import read_model
from kwcore.formats.source import is_model, load
from kwcore.model.check import Check, check
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import Model
from kwcore.model.settings import OPTIONS
from kwcore.space.kernels import KERNEL_OPTIONS
from kwcore.views.parts import wording
from kwcore.views.shared.terms import check_sentence


def run(options: Namespace) -> None:
    if options.all and options.format != "csv":
        raise InputError("--all streams every term, which takes --format csv.")
    model, notes = _model(options)
    expansions = [
        expand(model, pair, options.max_degree)
        for pair in ([options.classes] if options.classes else model.class_pairs)
    ]
    tops = [] if options.all else [expansion.top(options.top, options.by) for expansion in expansions]
    checks = [None if expansion.exact else check(expansion) for expansion in expansions]
    flags.remark([*notes, *cautions(model)])
    flags.remark(
        check_sentence(found, each.max_degree)
        for each, found in zip(expansions, checks, strict=True)
        if found
    )
    if options.format == "json":
        print_json({"decisions": [_record(*parts) for parts in zip(expansions, tops, checks, strict=True)]})
        return
    for place, expansion in enumerate(expansions):
        if options.format == "table":
            print("\n" * bool(place) + _heading(expansion))
            print_table(tops[place].drop(columns="features"))
            continue
        for number, block in enumerate(expansion.blocks() if options.all else [tops[place]]):
            rows = block.drop(columns="features").assign(**_sides(expansion), intercept=expansion.intercept)
            print_csv(rows, header=not (place or number))


def _model(options: Namespace) -> tuple[Model, list[str]]:
    source = load(options.file)
    if is_model(source):
        data = None if options.data is None else flags.data_from(options.data, options)
        # Its warnings are printed as cautions.
        with flags.within_caps(source.name), warnings.catch_warnings(action="ignore"):
            model = read_model(source, options.ranges, names=options.names, data=data)
        return model, flags.ignored(options, ["kernel", *KERNEL_OPTIONS, *OPTIONS], "a trained model")
    data, kernel = flags.data_from(source, options), flags.kernel_from(options)
    with flags.libsvm_silenced():
        model = train(data, kernel, **flags.given(options, OPTIONS))
    unused = flags.ignored(options, ["ranges", "names", "data"], "a data file")
    return model, [*data.notes, *data.warnings, *training_notes(model, data), *unused]


def _sides(expansion: Expansion) -> dict[str, str | None]:
    negative, positive = map(str, expansion.classes) if expansion.classes else (None, None)
    return {"negative": negative, "positive": positive}


def _heading(expansion: Expansion) -> str:
    sides = wording.sides_of(expansion.model, expansion.classes)
    return printable(
        wording.unmarked(
            f"Positive is {sides.toward(1)}, negative {sides.toward(-1)}. "
            f"Intercept {expansion.intercept:.6g}."
        )
    )


def _record(expansion: Expansion, top: pd.DataFrame, found: Check | None) -> dict[str, Any]:
    cut = (
        None
        if found is None
        else {"degree": expansion.max_degree, "r2": found.r2, "largest_error": found.largest_error}
    )
    terms = top.drop(columns=["term", "degree"]).to_dict("records")
    return {**_sides(expansion), "intercept": expansion.intercept, "cut": cut, "terms": terms}
