"""Parts of sentences that several findings share."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from kwcore.analysis.validation.metrics import LOWER_IS_BETTER
from kwcore.data.dataset import Label
from kwcore.model.model import Model
from kwcore.views.parts.wording import mark, pieces

MAX_NAMED = 3
_LONG_NAME = 26
_CLOSING_REMARKS = re.compile(r"(?<=[^\s)\]])( ?[(\[][^()\[\]]*[)\]])+$")


def named(terms: Sequence[str]) -> str:
    more = f" and {len(terms) - MAX_NAMED} more" if len(terms) > MAX_NAMED else ""
    return ", ".join(map(mark, terms[:MAX_NAMED])) + more


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def class_pair_text(classes: Sequence[Label]) -> str:
    return f"{mark(classes[1])} against {mark(classes[0])}"


def percent(chance: float) -> str:
    """Never rounded to a certainty."""
    if 0.01 <= chance <= 0.99:
        return f"{chance:.0%}"
    return f"{chance:.1%}" if 0.001 <= chance <= 0.999 else "under 0.1%" if chance < 0.5 else "over 99.9%"


def threshold_text(chance: float) -> str:
    """With the digits that tell it from 0% and 100%."""
    decimals = max(1, -1 - math.floor(math.log10(min(chance, 1 - chance))))
    return f"{round(100 * chance, decimals):.10g}%"


def score_style(metric: str | None) -> str:
    """An error is in the target's units, which may be tiny or huge."""
    if metric in LOWER_IS_BETTER:
        return ".4g"
    return ".1%" if metric in ("accuracy", "balanced_accuracy") else ".3f"


def with_short_names(sentence: str, model: Model) -> str:
    return shortened_names(sentence, [*model.schema.by_column.inputs, model.target or ""])


def shortened_names(sentence: str, names: Sequence[str]) -> str:
    """Long names lose their closing remarks in brackets, unless those tell two apart."""
    short = {name: _CLOSING_REMARKS.sub("", name) if len(name) > _LONG_NAME else name for name in names}
    uses = Counter(short.values())
    short = {name: own for name, own in short.items() if uses[own] == 1}
    return "".join(
        mark(" × ".join(short.get(name, name) for name in text.split(" × "))) if marked else text
        for text, marked in pieces(sentence)
    )
