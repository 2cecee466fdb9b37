"""kernel-weights report"""

import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from kwcore.cli import options as flags
from kwcore.cli.output import printable
from kwcore.data.remarks import Kind, Level, Remark
from kwcore.data.shaping.steps import first_name
from kwcore.errors import InputError
from kwcore.export import run_files
from kwcore.export.formula_file import calculator_of
from kwcore.export.slides.deck import slides_of
from kwcore.formats.source import Source, load
from kwcore.store import archive
from kwcore.store.bundle import export_bundle
from kwcore.store.database import NotFound, default_home
from kwcore.store.run import Run
from kwcore.store.store import Store
from kwcore.workspace import next_links, reach
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.second_file import DoesNotFit
from kwcore.workspace.services import Services


class Output(NamedTuple):
    name: str
    make: Callable[[OpenRun], bytes]
    holds: str


# By the ending of OUT.
OUTPUTS = {
    ".html": Output("the report", run_files.report_of, "It holds values of single rows."),
    ".pptx": Output("the slides", slides_of, "They hold no row of the data."),
    ".xlsx": Output("the calculator", calculator_of, "It holds no row of the data."),
}

_TICK_SECONDS = 2.0


def run(options: Namespace) -> None:
    path = Path(options.output).expanduser()
    output, file = _output_for(path, Path(options.file)), load(options.file)
    # The same work as the dashboard's, in a store that goes with the command.
    with TemporaryDirectory() as home:
        config = replace(Config.from_environment(), home=Path(home), sign_in=None)
        with closing(Services(config)) as services:
            runs = Runs(services, "command line")
            with _progress(services, f"Reading {file.name}"):
                chosen = flags.reading_from(options)
                link = _like(runs, file, options.like, chosen) if options.like else _anew(runs, file, chosen)
            _tell_about_table(started := runs.open(link["run"]))
            with _progress(services, "Training"):
                if (job := runs.training(started)) is not None:
                    job.result()
            with _progress(services, f"Making {output.name}"):
                content = output.make(OpenRun(runs, runs.open(started.id), link))
    archive.write(path, content)
    print(f"Wrote {options.output}. {output.holds}")


def _output_for(path: Path, source: Path) -> Output:
    """What is amiss with the path is told before the work."""
    if (output := OUTPUTS.get(path.suffix.lower())) is None:
        endings = ", ".join(f"{ending} for {each.name}" for ending, each in OUTPUTS.items())
        raise InputError(f"The ending of {path.name} does not say what to write. End it in {endings}.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Choose another place.")
    if path.exists() and source.expanduser().exists() and path.samefile(source.expanduser()):
        raise InputError(f"{path} is the table itself, and would be overwritten. Choose another name.")
    return output


def _anew(runs: Runs, file: Source, chosen: dict[str, Any]) -> dict[str, str]:
    read = runs.from_files([file], chosen)
    return next_links.new_link(read if read.imported else runs.train(read, however_long=True))


def _like(runs: Runs, file: Source, like: str, chosen: dict[str, Any]) -> dict[str, str]:
    old = runs.open(runs.from_bundle(_bundle(like))["run"])
    if old.data is not None and "target" in chosen:
        target = first_name(old.data.steps, old.data.target or "")
        if (given := chosen.pop("target")) not in (target, old.data.target):
            raise InputError(
                f"That run predicts '{target}', not '{given}'. Leave out --target, or if the "
                f"column has a new name, give --rename '{given}={target}'."
            )
    try:
        new = runs.repeat(file, old, chosen)
    except DoesNotFit as error:
        raise InputError(" ".join([str(error), *map(_flags_for, error.questions[:5])])) from None
    return next_links.for_repeat(reach.params_in(like), old, new)


def _bundle(like: str) -> Source:
    """The bundle of that name, or one of the saved run that an id or a link names."""
    if "?" not in like and Path(like).expanduser().exists():
        return load(like)
    try:
        return Source("run.kwrun", export_bundle(Store(default_home()), reach.id_in(like)))
    except NotFound:
        raise InputError(f"'{like}' is neither a bundle nor a saved run. See 'runs list'.") from None


def _flags_for(question: Remark) -> str:
    """The first remedy of each kind, as a flag."""
    ways: dict[str, str] = {}
    for option, value in (item for remedy in question.remedies for item in remedy.options.items()):
        given = value[0] if option == "drop" else "=".join(next(iter(value.items())))
        ways.setdefault(option, f"--{option.removesuffix('s')} '{given}'")
    name = question.columns[0]
    return f"For '{name}', give {' or '.join(ways.values())}." if ways else f"Add '{name}' to the file."


def _tell_about_table(read: Run) -> None:
    """What the Data page would have said or asked before Train."""
    remarks = read.data.remarks if read.data is not None else ()
    flags.remark(
        printable(remark.sentence)
        for remark in remarks
        if remark.kind is Kind.TARGET or remark.level not in (Level.NOTE, Level.OFFER)
    )


@contextmanager
def _progress(services: Services, doing: str) -> Iterator[None]:
    """Say on standard error what is being done, and each step that its jobs come to."""
    ended = threading.Event()

    def tell() -> None:
        told = ""
        while not ended.wait(_TICK_SECONDS):
            steps = [job.status().progress for job in services.cache.unfinished().values()]
            if (step := next(filter(None, steps), None)) and step.stage != told:
                print(f"  {printable(told := step.stage)}", file=sys.stderr, flush=True)

    print(printable(doing), file=sys.stderr, flush=True)
    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
