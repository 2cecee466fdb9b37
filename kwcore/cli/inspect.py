"""kernel-weights inspect"""

from argparse import Namespace

import pandas as pd

from kwcore.cli.options import data_from
from kwcore.cli.output import print_json, print_table, printable
from kwcore.formats.tables.inspection import describe


def run(options: Namespace) -> None:
    data = data_from(options.file, options)
    found = describe(data)
    if options.format == "json":
        print_json(found)
        return
    guesses = {name: value for name, value in found["reading"].items() if value or type(value) is int}
    print(printable(f"{data.name}: {len(data):,} rows, target {data.target!r}"))
    print(
        printable(", ".join(f"{name.replace('_', ' ')} {value!r}" for name, value in guesses.items())),
        end="\n\n",
    )
    table = pd.DataFrame(found["columns"]).drop(columns=["gaps_are_level", "gap_codes", "unit", "set_aside"])
    print_table(
        table.assign(used=table.used.map({True: "yes", False: "no"}), mean=table["mean"].astype(float))
    )
    for sentence in (*data.warnings, *data.notes):
        print(printable(sentence))
