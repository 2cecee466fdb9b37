"""Reading a zip file's members without trusting the sizes that it states."""

import bz2
import copy
import io
from functools import partial
from typing import IO
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

_BLOCK = 1 << 20
# zipfile unpacks all the LZMA that it has read at once, and that may grow several thousand times.
_LZMA_BLOCK = 1 << 12


def member(archive: ZipFile, name: str) -> bytes:
    """A member's content. Unpacking stops just past its stated size, which the caller has checked."""
    info, content = archive.getinfo(name), io.BytesIO()
    with _opened(archive, info) as stream:
        for block in iter(
            partial(stream.read, _LZMA_BLOCK if info.compress_type == ZIP_LZMA else _BLOCK), b""
        ):
            content.write(block)
            if content.tell() > info.file_size:
                raise BadZipFile(f"{name} is longer than it states")
    return content.getvalue()


def _opened(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    asked = copy.copy(info)
    if info.compress_type != ZIP_BZIP2:
        asked.file_size += 1  # zipfile would hide what goes beyond
        return archive.open(asked)
    # zipfile sets no bound on what a block of bzip2 gives, so it only hands over the packed bytes.
    asked.compress_type, asked.file_size = ZIP_STORED, info.compress_size
    del asked.CRC
    return bz2.open(io.BytesIO(archive.read(asked)))
