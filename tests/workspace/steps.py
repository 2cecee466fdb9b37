"""What a visitor does, without a browser."""

from urllib.parse import parse_qsl, urlsplit

from kwcore.formats.source import Source
from kwcore.workspace.recipes import for_kernel


def table_file(table, name="table.csv"):
    return Source(name, table.to_csv(index=False).encode())


def polynomial(runs, run):
    """`run` as if the polynomial kernel had been chosen next to Train."""
    return runs.revise(run, for_kernel(run.recipe, run.data, "polynomial"))


def trained(runs, run, recipe=None):
    run = runs.train(run, recipe)
    runs.training(run).result()
    return runs.open(run.id)


def printed_links(capsys):
    """The parameters of each address that a command has printed."""
    lines = capsys.readouterr().out.splitlines()
    return [dict(parse_qsl(urlsplit(line).query)) for line in lines if line.startswith("http")]
