"""What a table holds, and how its target is spread."""

from kwcore.data.balance import class_sizes
from kwcore.data.dataset import Dataset
from kwcore.figures.target import shares_chart, spread_chart
from kwcore.model.settings import Settings
from kwcore.sentences import table as said
from kwcore.views.parts.section import Answer, Plot, Section


def overview(data: Dataset, settings: Settings) -> Section:
    size, values = said.size_sentence(data), None if data.target is None else data.table[data.target]
    if data.target is None or values is None or values.isna().all() or settings.task == "one-class":
        yield Answer(size)
    elif settings.task == "regression" and values.dtype.kind == "f":
        yield Answer(f"{size} {said.spread_sentence(values)}")
        yield Plot(spread_chart(values), "target")
    else:
        sizes = class_sizes(data)
        yield Answer(f"{size} {said.shares_sentence(data.target, sizes)}")
        yield Plot(shares_chart(data.target, sizes), "target")
        yield said.balance_sentence(sizes, settings)
