"""What the words and word pairs of a text column say."""

from collections.abc import Collection, Iterable, Sequence

from kwcore.analysis.terms.text import Holders
from kwcore.data.cells.raw_table import counted
from kwcore.data.columns.schema import Schema
from kwcore.model.model import Model
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.wording import class_text, mark

BAR_COUNTS = "The number beside a bar counts the rows that hold it."
UNTESTED_PAIRS = "These pairs are not tested. Common words meet often, so heavy pairs of them may be noise."
NO_PAIR_FOUND = "None of these was found in the data: common words meet often, and weigh much by chance."
SOME_PAIRS_FOUND = "Solid pairs were found in the data. Faded ones may be noise, however much they weigh."
COLOURS = "Colour is each word's exact Shapley value; point at a word for the number."
ABSENT_WORDS = "Lacking a word counts too, since an average row holds a little of each."
FULL_SHOWS_MORE = "Words and pairs that few rows hold are left out, since they would spell out those rows."


def offer_sentence(column: str, separator: str) -> str:
    if separator:
        return f"{mark(column)} seems to list ticked answers, with {mark(separator)} between them."
    return f"{mark(column)} is free text, and is left out."


def word_fact(schema: Schema, name: str, is_held: bool) -> str:
    column, word = schema.word_inputs[name]
    return f"{column} {'has' if is_held else 'lacks'} “{word}”"


def word_labels(schema: Schema, names: Iterable[str], held: Collection[str]) -> dict[str, str]:
    return {name: word_fact(schema, name, name in held) for name in names if name in schema.word_inputs}


def holders_sentence(model: Model, names: Sequence[str], found: Holders) -> str:
    held = " and ".join(map(mark, names))
    if not found.count:
        return f"No row holds {held}."
    start = f"{counted(found.count, 'row')} {'holds' if found.count == 1 else 'hold'} {held}"
    if found.means is None:
        return f"{start}."
    if model.classes:
        own, every = (f"{share:.0%}" for share in found.means)
        return f"{start}. Of them, {own} are {class_text(model, found.label)}, against {every} of all rows."
    own, every = (f"{mean:.{digits_for(found.means)}g}" for mean in found.means)
    return f"{start}. Their {mark(model.target)} is {own} on average, against {every} in all rows."
