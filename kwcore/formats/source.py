"""The bytes of a file, whether it came as a path or an upload, and their text."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeAlias

from charset_normalizer import from_bytes

from kwcore.errors import InputError
from kwcore.formats.limits import check_growth, most_unpacked

MAX_BYTES = 500_000_000

# The commoner first. Each further Latin code page would take Western files for its own.
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_32", "cp1252", "cp932", "gb18030", "cp1251", "cp949", "big5", "cp1253"),
    *("utf_16_le", "utf_16_be"),
]
# Signs and codes make sound tables look like a mess to the library, so only zero bytes rule out UTF-8.
_ANY_MESS, _UTF8_LEAD = 10, 2
_PACKINGS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
# Fixed-width exports pad words with zero bytes. Any others mean damage.
_PADDING = re.compile(r'(?<=[^\W\d])\x00{1,100}(?=[",;|\s])')
_MODEL_LINE = re.compile(
    r"(svm_type|kernel_type|solver_type|nr_class|total_sv|nr_sv|nr_feature)[ \t]+[\w+. -]+$", re.IGNORECASE
)
_FIRST_MODEL_LINE = re.compile(
    r"(?i:SVM-\w+ Version)|svm_type\s+(c_svc|nu_svc|one_class|epsilon_svr|nu_svr)|solver_type\s+[A-Z]"
)


@dataclass(frozen=True)
class Source:
    """A file's name and its content, already unpacked."""

    name: str
    content: bytes = field(repr=False)


Loadable: TypeAlias = str | os.PathLike[str] | IO[bytes] | Source


def load(source: Loadable) -> Source:
    """Read a path or a binary file from its start, and unpack gzip, bzip2 or xz."""
    name, content = (source.name, source.content) if isinstance(source, Source) else _read(source)
    check_size(name, len(content))
    content = _unpacked(name, content)
    if not content or content.isspace():
        raise InputError(f"{name} is empty. Save or download it again.")
    return Source(name, content)


def check_size(name: str, size: int, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is larger than {MAX_BYTES / 1e6:,.0f} MB{' when unpacked' if unpacked else ''}, "
            "the most that can be read. Save a sample of its rows, or fewer columns."
        )


def decode(source: Source, encoding: str | None = None) -> tuple[str, str]:
    """The text, without a byte-order mark and with "\\n" line ends, and the encoding used."""
    encoding = check_encoding(encoding or _guess_encoding(source))
    try:
        text = source.content.decode(encoding)
    except UnicodeError as error:
        line = source.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{source.name}, line {line}: this is not {encoding} text. "
            "Choose another encoding, or save the file again as UTF-8."
        ) from None
    # Joined files carry a mark at each seam; old DOS tools and copies pad the end.
    text = text.replace("\ufeff", "").rstrip("\x00\x1a")
    if "\x00" in text:
        text = _PADDING.sub("", text)
    if "\x00" in text:
        raise InputError(
            f"{source.name} is not {encoding} text: it is in a format that is not read, or damaged. "
            "If it is text, choose its encoding; otherwise save it as CSV."
        )
    return _with_plain_line_ends(text), encoding


def check_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding '{encoding}'. Choose one such as utf-8, utf-16, cp1252 or cp932."
        ) from None
    return encoding


def _guess_encoding(source: Source) -> str:
    """The encoding that gives the least mess. The library's own order goes by language, which tables lack."""
    matches = from_bytes(
        source.content, threshold=_ANY_MESS, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    ranked = [
        (each.chaos - (_UTF8_LEAD if each.encoding == "utf_8" else 0), _ENCODINGS.index(each.encoding))
        for each in matches
    ]
    if not ranked:
        raise InputError(
            f"{source.name} is not text in a usual encoding: it is in a format that is not read, or damaged. "
            "If it is text, choose its encoding; otherwise save it as CSV."
        )
    return _ENCODINGS[min(ranked)[1]].replace("_", "-")


def as_utf8(source: Source, encoding: str | None = None) -> tuple[bytes, str]:
    """Like `decode`, but as UTF-8 for `text_of`. Most files are that already, and are not copied."""
    content, head = source.content, source.content[:1_000_000].rstrip(b"\r")
    is_plain = head.count(b"\r") == head.count(b"\r\n") and b"\0" not in content and content[-1:] != b"\x1a"
    has_seams = content.find(b"\xef", 1) > 0 and content.find(b"\xef\xbb\xbf", 1) > 0
    is_valid = encoding is None or content.isascii()
    encoding = encoding or _guess_encoding(source)
    if encoding == "utf-8" and is_valid and is_plain and not has_seams:
        return content, "utf-8"
    text, encoding = decode(source, encoding)
    return text.encode(errors="replace"), encoding


def text_of(part: bytes) -> str:
    """The text of any part of what `as_utf8` gave, even one cut inside a letter."""
    return _with_plain_line_ends(part.decode("utf-8-sig", errors="ignore"))


def _with_plain_line_ends(text: str) -> str:
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def is_model(source: Loadable) -> bool:
    """Whether this is a LIBSVM, LIBLINEAR or SVMlight model, sound or damaged."""
    head = load(source).content[:65_536]
    text = head.replace(b"\0", b"").decode("ascii", errors="ignore")  # its keywords, in any encoding
    lines = [line for raw in text.splitlines() if (line := raw.partition("#")[0].strip())][:20]
    if lines and _FIRST_MODEL_LINE.match(lines[0]):
        return True
    # One such line alone may be the header of a table of results.
    keys = {found[1].lower() for line in lines if (found := _MODEL_LINE.match(line))}
    return len(keys) >= 2 or (bool(keys) and ("SV" in lines or len(lines) == 1))


def _read(source: str | os.PathLike[str] | IO[bytes]) -> tuple[str, bytes]:
    given = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    name = Path(given).name if given and isinstance(given, str | os.PathLike) else "data"
    try:
        if isinstance(source, str | os.PathLike):
            if (path := Path(source).expanduser()).is_dir():
                raise InputError(f"{path} is a folder. Choose a file in it.")
            check_size(name, path.stat().st_size)
            with path.open("rb") as file:
                return name, _read_within_limit(file, MAX_BYTES)
        if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
            raise InputError(
                f"A {type(source).__name__} is not a file of bytes. Give a path, or a file opened as binary."
            )
        if getattr(source, "seekable", bool)():
            source.seek(0)
        return name, _read_within_limit(source, MAX_BYTES)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file {given}. Check its name and folder.") from None
    except (OSError, ValueError, RuntimeError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read: {cause}. Check its name and permissions.") from None


def _read_within_limit(file: IO[bytes], limit: int) -> bytes:
    """Stop just past the limit, since a pipe or a packed file does not say how long it is."""
    blocks, size = [], 0
    while size <= limit and (block := file.read(limit + 1 - size)):
        blocks.append(block)
        size += len(block)
    return b"".join(blocks)


def _unpacked(name: str, content: bytes) -> bytes:
    packed = len(content)
    # Twice, since some servers pack a packed file again.
    for _ in range(2):
        unpack = next((way for magic, way in _PACKINGS.items() if re.match(magic, content)), None)
        if unpack is None:
            break
        try:
            content = _read_within_limit(unpack(io.BytesIO(content)), min(MAX_BYTES, most_unpacked(packed)))
        except (OSError, EOFError, zlib.error, lzma.LZMAError):
            raise InputError(
                f"{name} is a packed file that is damaged or cut short. Download or pack it again."
            ) from None
        check_size(name, len(content), unpacked=True)
        check_growth(name, len(content), packed)
    return content
