"""Showing sentences: users' text as it was typed, not as Markdown, and technical words explained."""

import re
import zlib
from collections.abc import Iterable

import streamlit as st

from kwcore.views.parts.glossary import meanings_in
from kwcore.views.parts.wording import pieces

_JOINER = "\u2060"
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Backslashes do not stop arrows, dashes, emoji or links; an invisible character in between does.
_REWRITTEN = re.compile(r"(?<=[-<>~])(?=[-=>])|(?<=:)(?=\S)|(?=@)|(?<=www)(?=\.)", re.IGNORECASE)


def plain(text: object) -> str:
    one_line = re.sub(r"\s+", " ", str(text))
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(_JOINER, one_line))


def code(name: object) -> str:
    text = re.sub(r"\s+", " ", str(name)).replace(":material/", f":{_JOINER}material/")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def markdown(sentence: str) -> str:
    """A sentence from kwcore, with its marked names as code."""
    return "".join(code(text) if marked else plain(text) for text, marked in pieces(sentence))


def explained(*sentences: str) -> str | None:
    """A tooltip on the technical words of the sentences, if they have any."""
    meanings = meanings_in(sentences)
    return "\n\n".join(f"**{plain(word)}**: {plain(meaning)}" for word, meaning in meanings.items()) or None


def answer(sentence: str) -> None:
    """The sentence that a page opens with. Share has its own, and that of the page that it previews."""
    with st.container(key=f"answer-{zlib.crc32(sentence.encode(errors='replace'))}"):
        say(sentence)


def say(sentence: str, bullet: bool = False) -> None:
    st.markdown("- " * bullet + markdown(sentence), help=explained(sentence))


def note(sentence: str) -> None:
    st.caption(markdown(sentence), help=explained(sentence))


def notes(sentences: Iterable[str]) -> None:
    if joined := " ".join(sentences):
        note(joined)


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        st.warning(markdown(sentence), icon=":material/warning:")


def refuse(error: object) -> None:
    st.error(plain(error), icon=":material/error:")
