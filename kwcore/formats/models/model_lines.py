"""The lines of a model or range file, and the numbers on them."""

import math
import re
from dataclasses import dataclass
from typing import NoReturn

from kwcore.errors import InputError
from kwcore.formats.source import Source, decode

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
COPY_AGAIN = "Copy the file again, or save it again from the program that made it."

_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")


@dataclass(frozen=True, slots=True)
class Line:
    """A line without its comment. `text` keeps a space at its end, which tells who wrote it."""

    file: str
    number: int
    text: str

    @property
    def words(self) -> list[str]:
        return self.text.split()

    def refuse(self, cause: str, remedy: str = COPY_AGAIN) -> NoReturn:
        raise InputError(f"{self.file}, line {self.number}: {cause}. {remedy}")

    def real(self, word: str) -> float:
        if NUMBER.fullmatch(word) and math.isfinite(number := float(word)):
            return number
        if _DECIMAL_COMMA.search(word):
            self.refuse(f"'{word[:40]}' has a decimal comma", "Write every number with a decimal point.")
        if re.search("(?i)nan|inf", word) or NUMBER.fullmatch(word):
            self.refuse(f"'{word[:40]}' is not a finite number", "Scale the data and train the model again.")
        self.refuse(f"'{word[:40]}' is not a number")

    def whole(self, word: str) -> int:
        if not (found := re.fullmatch(r"\+?([0-9]{1,19})(\.0*)?", word)) or int(found[1]) >= 2**63:
            self.refuse(f"'{word[:40]}' is not a whole number from 0 up")
        return int(found[1])


def lines_of(source: Source) -> tuple[list[Line], bool]:
    """The lines that hold something, and whether the last of them has a line end."""
    raw = decode(source)[0].split("\n")
    # Old Windows programs write NaN as -1.#IND, which must not pass for -1 and a comment.
    texts = [re.sub(r"(?<![0-9]\.)#.*", "", text) if "#" in text else text for text in raw]
    # Writers that follow the locale use commas throughout, and never group thousands.
    if not any("." in text for text in texts):
        texts = [_DECIMAL_COMMA.sub(".", text) if "," in text else text for text in texts]
    lines = [Line(source.name, number, text) for number, text in enumerate(texts, 1) if text.strip()]
    return lines, not lines or lines[-1].number < len(raw) or texts[-1] != raw[-1]


def digits(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")
