"""The bytes of a file, whether it came as a path or an upload, and their text."""

import bz2
import codecs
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

from kwcore.errors import InputError
from kwcore.formats.tables.charsets import guess_encoding, is_utf8, marked_encoding

MAX_BYTES = 500_000_000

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
_SVMLIGHT_LINE = re.compile(r"SVM-\w+ Version", re.IGNORECASE)
_MODEL_TYPE_LINE = re.compile(r"svm_type\s+(c_svc|nu_svc|one_class|epsilon_svr|nu_svr)|solver_type\s+[A-Z]")


@dataclass(frozen=True)
class Source:
    """A file's name and its content, already unpacked."""

    name: str
    content: bytes = field(repr=False)


Loadable: TypeAlias = str | os.PathLike[str] | IO[bytes] | Source


def load(source: Loadable) -> Source:
    """Read a path or a binary file from its start, and unpack gzip, bzip2 or xz."""
    if isinstance(source, Source):
        name, content = source.name, source.content
    elif isinstance(source, str | os.PathLike):
        name, content = Path(source).name, _read_path(Path(source))
    elif hasattr(source, "read"):
        given = getattr(source, "name", None)
        name = Path(given).name if given and isinstance(given, str | os.PathLike) else "data"
        content = _read_file(source, name)
    else:
        raise InputError(f"A {type(source).__name__} is not a file. Give a path or a file opened as binary.")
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
    encoding = encoding or guess_encoding(source.content)
    try:
        text = source.content.decode(encoding)
    except UnicodeError as error:
        line = source.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{source.name}, line {line}: this is not {encoding} text. "
            "Choose another encoding, or save the file again as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding '{encoding}'. Choose one such as utf-8, utf-16, cp1252 or cp932."
        ) from None
    # Joined files carry a mark at each seam; old DOS tools and copies pad the end.
    text = text.replace("\ufeff", "").rstrip("\x00\x1a")
    if "\x00" in text:
        text = _PADDING.sub("", text)
    if "\x00" in text:
        raise InputError(
            f"{source.name} is damaged, or is not {encoding} text. "
            "If it is text, choose its encoding; otherwise save it as CSV."
        )
    return _with_plain_line_ends(text), encoding


def as_utf8(source: Source, encoding: str | None = None) -> tuple[bytes, str]:
    """Like `decode`, but as UTF-8 for `text_of`. Most files are that already, and are not copied."""
    content, head = source.content, source.content[:1_000_000].rstrip(b"\r")
    is_plain = head.count(b"\r") == head.count(b"\r\n") and b"\0" not in content and b"\x1a" not in content
    if encoding in (None, "utf-8") and is_plain and _has_one_mark_at_most(content) and is_utf8(content):
        return content, "utf-8"
    text, encoding = decode(source, encoding)
    return text.encode(errors="replace"), encoding


def text_of(part: bytes) -> str:
    """The text of any part of what `as_utf8` gave, even one cut inside a letter."""
    return _with_plain_line_ends(part.decode("utf-8-sig", errors="ignore"))


def _has_one_mark_at_most(content: bytes) -> bool:
    return content.find(b"\xef", 1) < 0 or content.find(codecs.BOM_UTF8, 1) < 0


def _with_plain_line_ends(text: str) -> str:
    return (
        io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True) if "\r" in text else text
    )


def is_model(source: Loadable) -> bool:
    """Whether this is a LIBSVM, LIBLINEAR or SVMlight model, sound or damaged."""
    head = load(source).content[:65_536]
    text = head.decode(marked_encoding(head) or "utf-8", errors="replace").lstrip("\ufeff")
    lines = [line for raw in text.splitlines() if (line := raw.partition("#")[0].strip())][:20]
    if not lines:
        return False
    if _SVMLIGHT_LINE.match(lines[0]) or _MODEL_TYPE_LINE.match(lines[0]):
        return True
    # One such line alone may be the header of a table of results.
    keys = {found[1].lower() for line in lines if (found := _MODEL_LINE.match(line))}
    return len(keys) >= 2 or (bool(keys) and ("SV" in lines or len(lines) == 1))


def _read_path(path: Path) -> bytes:
    try:
        path = path.expanduser()
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose a file in it.")
        check_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            return _read_within_limit(file)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be opened: {cause}. Check its name and permissions.") from None


def _read_file(file: IO[bytes], name: str) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise InputError(f"{name} is open as text. Open it as binary ('rb'), or give its path.")
    try:
        if getattr(file, "seekable", bool)():
            file.seek(0)
        return _read_within_limit(file)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{name} cannot be read: {error}. Open it again, or give its path.") from None


def _read_within_limit(file: IO[bytes]) -> bytes:
    """Stop just past the limit, since a pipe or a packed file does not say how long it is."""
    blocks, size = [], 0
    while size <= MAX_BYTES and (block := file.read(MAX_BYTES + 1 - size)):
        blocks.append(block)
        size += len(block)
    return b"".join(blocks)


def _unpacked(name: str, content: bytes) -> bytes:
    # Twice, since some servers pack a packed file again.
    for _ in range(2):
        unpack = next((way for magic, way in _PACKINGS.items() if re.match(magic, content)), None)
        if unpack is None:
            break
        try:
            content = _read_within_limit(unpack(io.BytesIO(content)))
        except (OSError, EOFError, zlib.error, lzma.LZMAError):
            raise InputError(
                f"{name} is a packed file that is damaged or cut short. Download or pack it again."
            ) from None
        check_size(name, len(content), unpacked=True)
    return content
