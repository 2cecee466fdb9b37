"""Guessing the encoding of text.

A table often has only a few letters outside ASCII, too few for a statistical detector. So the
usual encodings are tried first, each with a check that the result looks like its own language.
"""

import codecs
import re

import pyarrow as pa

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_OTHER_ENCODINGS = ["cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "mac_roman", "cp850"]
_OTHER_ENCODINGS += ["gb18030", "big5", "cp949", "euc_jp", "cp932"]

_WESTERN = re.compile(
    r"(?<![À-ÿ])[À-ÖØ-öø-ÿŠšŽžŒœ]{1,3}(?![À-ÿ])|[€£¥¢°±µ²³§©®½¼¾ºª×·´«»¿¡\xa0](?![À-ÿ]{2})"
    r"|(?<=\w)[’”™…‰]|[‘“„](?=\w\w)|(?<=[\w ])[–—]|[–—•‰…](?![@-~\x80-\uffff])"
)
# Kana, punctuation and the common kanji, as bytes.
_COMMON_JAPANESE = re.compile(rb"[\x81-\x83\x87-\x98].", re.DOTALL)
_INSIDE_LATIN_WORD = re.compile(r"[a-z][一-龥]|[一-龥][a-z]{2}")
_LIKELY = 0.8


def marked_encoding(content: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[0:4000:2].count(0), content[1:4000:2].count(0)
    if max(even, odd) > max(min(len(content), 4000) / 8, 8 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def guess_encoding(content: bytes) -> str:
    if marked := marked_encoding(content):
        return marked
    if is_utf8(content):
        return "utf-8"
    sample = b"\n".join([line[:4000] for line in content.splitlines() if not line.isascii()][:500])
    if _is_damaged_utf8(sample):
        return "utf-8"
    western = _western_share(sample)
    if _is_japanese(sample) and (western < 1 or _decoded(content, "cp1252") is None):
        return "cp932"
    if western >= _LIKELY:
        return "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_OTHER_ENCODINGS).best()
    if best is not None and _decoded(content, best.encoding) is not None:
        return best.encoding
    return "cp1252" if _decoded(content, "cp1252") is not None else "latin-1"


def is_utf8(content: bytes) -> bool:
    """Checked in place, since decoding a large file costs a copy."""
    ends = pa.array([0, len(content)], pa.int64()).buffers()[1]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(content)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _decoded(content: bytes, encoding: str) -> str | None:
    try:
        return content.decode(encoding)
    except UnicodeError:
        return None


def _is_damaged_utf8(sample: bytes) -> bool:
    """Mostly sound UTF-8 is better refused at its bad line than garbled throughout."""
    text = sample.decode("utf-8", errors="replace")
    return sum(not letter.isascii() for letter in text) > 5 * text.count("\ufffd")


def _western_share(sample: bytes) -> float:
    text = _decoded(sample, "cp1252")
    if text is None:
        return 0.0
    return sum(map(len, _WESTERN.findall(text))) / max(1, sum(not letter.isascii() for letter in text))


def _is_japanese(sample: bytes) -> bool:
    text = _decoded(sample, "cp932")
    if text is None:
        return False
    letters = [letter for letter in text if not letter.isascii()]
    common = sum(bool(_COMMON_JAPANESE.match(letter.encode("cp932", "replace"))) for letter in letters)
    # Half-width kana count only beside full-width text: alone, they are any other alphabet's bytes.
    narrow = sum("｡" <= letter <= "ﾟ" for letter in letters) if common > 1 else 0
    return common + narrow - len(_INSIDE_LATIN_WORD.findall(text)) / 2 >= _LIKELY * len(letters)
