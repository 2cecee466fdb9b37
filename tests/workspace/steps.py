"""What a visitor does, without a browser."""

from kwcore.formats.source import Source


def table_file(table, name="table.csv"):
    return Source(name, table.to_csv(index=False).encode())


def trained(runs, run, recipe=None):
    run = runs.train(run, recipe)
    runs.training(run).result()
    return runs.open(run.id)
