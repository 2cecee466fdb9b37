"""The key under which each attribute is stored. An attribute may be renamed; a key, once released, never.

To store a new attribute, give it a default and add it here. Older records then open with that default.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Generic, TypeVar

from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.scores import Scores
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Column, Reading
from kwcore.data.shaping.steps import read_steps

T = TypeVar("T")


class Layout(Generic[T]):
    def __init__(self, kind: type[T], /, **keys: str) -> None:
        self.kind, self.keys = kind, keys

    def record(self, value: T) -> dict[str, Any]:
        return {key: getattr(value, attribute) for attribute, key in self.keys.items()}

    def read(self, record: Mapping[str, Any]) -> T:
        return self.kind(
            **{name: with_tuples(record[key]) for name, key in self.keys.items() if key in record}
        )


class _SchemaLayout(Layout[Schema]):
    """A step has keys of its own."""

    def record(self, value: Schema) -> dict[str, Any]:
        return super().record(value) | {"steps": [step.record() for step in value.steps]}

    def read(self, record: Mapping[str, Any]) -> Schema:
        return replace(super().read(record), steps=read_steps(record.get("steps", ())))


def with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: with_tuples(item) for key, item in value.items()}
    return tuple(map(with_tuples, value)) if isinstance(value, list) else value


COLUMN = Layout(
    Column, name="name", type="type", used="used", missing="missing", mean="mean", reason="reason",
    gaps_are_level="gaps_are_level", gap_codes="gap_codes", separator="separator", unit="unit",
    set_aside="set_aside",
)  # fmt: skip
READING = Layout(
    Reading, format="format", encoding="encoding", separator="separator", decimal="decimal",
    skip_rows="skip_rows", header_rows="header_rows", sheet="sheet", sheets="sheets", transpose="transpose",
    rename="rename",
)  # fmt: skip
SCHEMA = _SchemaLayout(
    Schema, inputs="inputs", levels="levels", file_order="file_order", indexed="indexed", sparse="sparse",
    indices="indices", gap_codes="gap_codes", steps="steps", texts="texts", words="words",
    indicated="indicated", given_names="given_names", units="units", set_aside="set_aside",
)  # fmt: skip
FOLDING = Layout(Folding, count="count", kind="kind", group="group", seed="seed")
SCORES = Layout(
    Scores, metrics="metrics", folds="folds", rows="rows", confusion="confusion", actual="actual",
    predicted="predicted", reason="reason", held_out="held_out", separation="separation",
)  # fmt: skip
HELD_OUT = Layout(
    HeldOut, positions="positions", folds="folds", targets="targets", predicted="predicted",
    decisions="decisions", class_count="class_count",
)  # fmt: skip
