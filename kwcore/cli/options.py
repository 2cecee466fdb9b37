"""From flags to the arguments of kwcore's functions."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.formats.source import Loadable, load
from kwcore.formats.tables.data_file import read_data
from kwcore.jobs.caps import watched
from kwcore.jobs.job import JobError
from kwcore.space.kernels import KERNEL_OPTIONS, Kernel, make_kernel
from kwcore.views.parts.wording import unmarked
from kwcore.workspace.config import worker_caps
from kwcore.workspace.reading_caps import ReadingCaps

_READING_FLAGS = (
    "target",
    "sheet",
    "encoding",
    "separator",
    "decimal",
    "skip_rows",
    "header_rows",
    "use",
    "drop",
    "missing",
    "transpose",
    "undo",
)


def given(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def assignments(flag: str, texts: Iterable[str]) -> dict[str, str]:
    pairs = [text.rpartition("=") for text in texts]
    if bare := [value for _, sign, value in pairs if not sign]:
        raise InputError(f"{flag} is '{bare[0]}'; write it as NAME=VALUE.")
    return {name: value for name, _, value in pairs}


def reading_from(options: Namespace) -> dict[str, Any]:
    """The reading options that were given."""
    chosen = given(options, _READING_FLAGS) | {"types": assignments("--type", options.type)}
    chosen["rename"] = assignments("--rename", options.rename)
    orders = [text.partition("=") for text in options.order]
    chosen["order"] = {name: levels.split(",") for name, _, levels in orders}
    return {name: value for name, value in chosen.items() if value is not False and value not in ([], {})}


def data_from(source: Loadable, options: Namespace) -> Dataset:
    file = load(source)
    with within_caps(file.name):
        return read_data(file, **reading_from(options))


@contextmanager
def within_caps(name: str) -> Iterator[None]:
    """End the command with a refusal if reading this file takes more memory or time than a worker may."""
    caps = ReadingCaps(*worker_caps())

    def refuse(error: JobError) -> None:
        print(f"kernel-weights: {caps.refusal(name, error)}", file=sys.stderr, flush=True)
        os._exit(2)  # a library that is reading cannot be interrupted

    with watched(caps.memory, caps.seconds, refuse):
        yield


def kernel_from(options: Namespace) -> Kernel:
    kernel = make_kernel(options.kernel or "polynomial", given(options, KERNEL_OPTIONS))
    remark(
        ignored(
            options,
            [name for name in KERNEL_OPTIONS if name not in kernel.parameters],
            f"a {kernel.name} kernel",
        )
    )
    return kernel


def ignored(options: Namespace, names: Iterable[str], what: str) -> list[str]:
    return [
        f"--{name.replace('_', '-')} does not apply to {what}, and is ignored."
        for name in given(options, names)
    ]


def remark(sentences: Iterable[str]) -> None:
    """Remarks go to standard error, so that the output stays clean for other programs."""
    for sentence in sentences:
        print(f"note: {unmarked(sentence)}", file=sys.stderr)


@contextmanager
def libsvm_silenced() -> Iterator[None]:
    """LIBSVM writes a warning of its own where it gives up, just before the refusal that explains it."""
    sys.stderr.flush()
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)
