"""The one table in a zip file."""

import io
import lzma
import re
import zipfile
import zlib

from kwcore.errors import InputError, listed
from kwcore.formats.limits import check_growth
from kwcore.formats.source import Source, check_size, load
from kwcore.formats.zips import member

_BESIDE_THE_DATA = re.compile(
    r"(?i)(^|/)(__MACOSX|\.|readme|licen[cs]e|index$)|\.(md|pdf|docx?|html?|names)$|/$"
)


def unzipped(source: Source) -> Source:
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            names = [name for name in archive.namelist() if not _BESIDE_THE_DATA.search(name)]
            if "kernel-weights.json" in names:
                raise InputError(
                    f"{source.name} is a Kernel Weights file. Drop it on Data, or use kwcore.load."
                )
            if len(names) != 1:
                raise InputError(
                    f"{source.name} is a zip archive that holds {listed(names) or 'no table'}. "
                    "Unpack it and choose one data file."
                )
            size = archive.getinfo(names[0]).file_size
            check_size(source.name, size, unpacked=True)
            check_growth(source.name, size, len(source.content))
            content = member(archive, names[0])
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        RuntimeError,
        OSError,
        EOFError,
        ValueError,
    ) as error:
        cause = "is protected by a password" if "password" in str(error) else "is damaged or cut short"
        raise InputError(f"{source.name} is a zip archive that {cause}. Unpack it first.") from None
    return load(Source(source.name, content))
