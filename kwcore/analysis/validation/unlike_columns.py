"""The columns in which a second file's numbers lie outside those that a model was trained on."""

import numpy as np

from kwcore.data.cells.raw_table import counted
from kwcore.data.cells.text import rounded_texts
from kwcore.data.checks.shifts import outside
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Kind, Level, Remark, capped
from kwcore.model.model import Model
from kwcore.space.arrays import Mask, dense


def unlike_columns(model: Model, matched: Dataset) -> tuple[dict[str, Mask], list[Remark]]:
    """For each such column, its rows and a remark, the column with most rows first."""
    schema, width = model.schema, model.schema.dense_width
    trained_on = model.usual_rows if model.reference is None else model.reference
    if trained_on is None or matched.sparse is not None or not width:
        return {}, []
    found = []
    for feature in np.flatnonzero(~schema.indicators[:width]).tolist():
        name, place = schema.inputs[schema.owners[feature]], np.array([feature])
        if name not in matched.table:
            continue
        old = model.scaler.raw(dense(trained_on[:, place]), place)[:, 0]
        new = schema.kind(name).encode(matched.table[name])[:, 0]
        rows, low, high = outside(old, new)
        if count := int(rows.sum()):
            typical = "it is" if count == 1 else "there it is typically"
            start, end, middle = rounded_texts([low, high, np.quantile(new[rows], 0.5, method="lower")])
            sentence = (
                f"'{name}' lies outside the training rows' {start} to {end} in {count:,} of "
                f"{counted(len(rows), 'row')}: {typical} {middle}. Check its unit and its cells."
            )
            found.append((name, rows, Remark(Kind.UNLIKE_TRAINING, Level.WARNING, sentence, (name,))))
    found.sort(key=lambda each: -each[1].sum())
    return {name: rows for name, rows, _ in found}, capped([remark for *_, remark in found])
