"""Runs a command. A refusal is one message on standard error, and exit status 2."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from kwcore.cli.arguments import parse
from kwcore.errors import InputError
from kwcore.jobs.job import JobError


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for LIBSVM
    try:
        options = parse(arguments)
        if isinstance(sys.stdout, io.TextIOWrapper):
            as_table = getattr(options, "format", "table") == "table"
            sys.stdout.reconfigure(encoding=None if as_table else "utf-8", errors="backslashreplace")
        # Each command imports what it needs, so that the others start sooner.
        import_module(f"kwcore.cli.{options.command or 'dashboard'}").run(options)
        sys.stdout.flush()
    except (InputError, JobError) as error:
        print(f"kernel-weights: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
