"""Our own files, a model or a bundle: a zip of a JSON manifest and members in the store's encoding."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from kwcore.errors import InputError
from kwcore.formats.limits import check_growth
from kwcore.formats.source import Source, check_size
from kwcore.formats.zips import member
from kwcore.store.migrations import FORMAT_VERSION

MANIFEST = "kernel-weights.json"
_REMEDIES = {
    "model": "Open it with kwcore.load, or drop it on the Data page.",
    "bundle": "Drop it on the Data page, or use 'kernel-weights runs import'.",
}


def pack(kind: str, manifest: Mapping[str, Any], members: Mapping[str, bytes]) -> bytes:
    members = {MANIFEST: json.dumps({"kind": kind, "format": FORMAT_VERSION, **manifest}).encode(), **members}
    check_size(f"The {kind}", sum(map(len, members.values())), unpacked=True)
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def write(path: Path, content: bytes) -> None:
    """An earlier file of that name stays whole until the new one is."""
    path = path.expanduser()
    partial = path.parent / f"{path.name}.partial"
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None


def kind_of(source: Source) -> str | None:
    """The kind of one of our files; None for any other file."""
    if not _is_ours(source):
        return None
    with _opened(source) as (manifest, _):
        return str(manifest["kind"])


@contextmanager
def reading(source: Source, kind: str) -> Iterator[tuple[dict[str, Any], ZipFile]]:
    """The manifest and the members. Whatever fails while they are decoded is told as damage."""
    if (found := kind_of(source)) != kind:
        remedy = _REMEDIES.get(found or "", "Other programs' models are read by read_model or from_sklearn.")
        raise InputError(f"{source.name} is not a Kernel Weights {kind}. {remedy}")
    with _opened(source) as opened:
        try:
            yield opened
        except InputError as error:
            raise _damaged(source, error) from error


def _is_ours(source: Source) -> bool:
    """It holds for a file that is cut short, too."""
    return source.content.startswith(b"PK") and MANIFEST.encode() in source.content


@contextmanager
def _opened(source: Source) -> Iterator[tuple[dict[str, Any], ZipFile]]:
    try:
        with ZipFile(io.BytesIO(source.content)) as archive:
            # A member is never unpacked beyond the size that it declares.
            size = sum(each.file_size for each in archive.infolist())
            check_size(source.name, size, unpacked=True)
            check_growth(source.name, size, len(source.content))
            manifest = json.loads(member(archive, MANIFEST))
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{source.name} is from a newer release: it has format {manifest['format']}, and this "
                    f"one reads up to {FORMAT_VERSION}. Upgrade Kernel Weights."
                )
            if manifest["kind"] not in _REMEDIES:
                raise ValueError(manifest["kind"])
            yield manifest, archive
    except InputError:
        raise
    except Exception as error:  # zip, JSON, numpy and Parquet each have errors of their own
        raise _damaged(source, type(error).__name__) from error


def _damaged(source: Source, sign: object) -> InputError:
    return InputError(f"{source.name} is damaged or cut short ({sign}). Copy or save it again.")
