"""Categories whose levels have an order of their own."""

from collections.abc import Iterator
from functools import partial

from kwcore.data.cells.scale_order import scale_order
from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import with_orders
from kwcore.data.remarks import Kind
from kwcore.errors import listed

_SHOWN_LEVELS = 5


class Scales(Check):
    """Answers, grades, sizes, weekdays, months and bands of numbers are put in their order."""

    kind = Kind.SCALES

    def outcomes(self) -> Iterator[Outcome]:
        given = {*self.choices.order, *(column.name for column in self.origin.raw.columns if column.order)}
        orders = {}
        for name in self.own_columns("categorical"):
            levels = list(self.data.table[name].cat.categories)
            if given.isdisjoint([name, *self.in_file([name])]) and (order := scale_order(levels)) != levels:
                orders[name] = order
        if orders:
            first = next(iter(orders.values()))
            example = ", ".join(
                [*first[: _SHOWN_LEVELS - 2], "…", first[-1]] if len(first) > _SHOWN_LEVELS else first
            )
            such = "such as " if len(orders) > 1 else ""
            sentence = f"Put the levels of {listed(list(orders), 3)} in their own order: {such}{example}."
            yield self.acted(sentence, list(orders), partial(with_orders, orders=orders))
