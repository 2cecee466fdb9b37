"""Reading large files, against pandas and scikit-learn. Give paths to time your own CSV files instead."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from kwcore.formats.tables.data_file import read_data
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from tests.benchmarks.timing import best_time, show

SIZE = 100_000_000
BLOCK_ROWS = 20_000


def tables(random):
    """A name, a block of rows, and the options that pandas needs to write and read it."""
    numbers = pd.DataFrame(random.normal(size=(BLOCK_ROWS, 20)).round(5)).add_prefix("m")
    counts = pd.DataFrame(random.integers(0, 256, size=(BLOCK_ROWS, 100))).add_prefix("p")
    mixed = numbers.iloc[:, :8].mask(random.random((BLOCK_ROWS, 8)) < 0.02)
    for place in range(4):
        mixed[f"town{place}"] = random.choice(["Zürich", "New York", "Washington, DC"], BLOCK_ROWS)
    mixed["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 999, BLOCK_ROWS), "D")
    mixed["y"] = random.choice(["no", "yes"], BLOCK_ROWS)
    yield "decimals", numbers, {}
    yield "small integers", counts, {}
    yield "gaps, quoted words and dates", mixed, {}
    yield "decimal commas, Windows line ends", numbers, {"sep": ";", "decimal": ","}


def compare(name, ours, theirs, at_most=None):
    mine, peer = best_time(ours), best_time(theirs)
    show(name, mine / peer, at_most=at_most, detail=f"{mine:.2f} s against {peer:.2f} s")


def peak_megabytes(call, path):
    """Of a fresh process. Linux counts it in kilobytes."""
    code = f"import kwcore, pandas; {call}({str(path)!r}); print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-c", code], text=True)
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def main():
    if paths := sys.argv[1:]:
        for own in paths:
            compare(f"{own}: time / pandas.read_csv", partial(read_data, own), partial(pd.read_csv, own))
        return
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data"
        for name, block, options in tables(random):
            header, rows = block.to_csv(index=False, **options).split("\n", 1)
            path.write_text(
                header + "\n" + rows * round(SIZE / len(rows)), "utf-8", newline="\r\n" if options else "\n"
            )
            peer = partial(pd.read_csv, path, **options)
            compare(f"100 MB CSV, {name}: time / pandas.read_csv", partial(read_data, path), peer, 1.5)

        header, rows = next(tables(random))[1].to_csv(index=False).split("\n", 1)
        path.write_text(header + "\n" + rows * (1_000_000 // BLOCK_ROWS))
        mine, peer = (peak_megabytes(call, path) for call in ("kwcore.read_data", "pandas.read_csv"))
        name = "1,000,000 × 20 decimals: peak memory / pandas.read_csv"
        show(name, mine / peer, detail=f"{mine:,.0f} MB against {peer:,.0f} MB")

        values = sparse.random_array((BLOCK_ROWS, 200_000), density=0.0005, rng=random)
        path.write_text(write_libsvm_data(np.arange(BLOCK_ROWS) % 2, values, np.arange(200_000)))
        name = "LIBSVM data, 200,000 columns: time / load_svmlight_file"
        compare(name, partial(read_data, path), partial(load_svmlight_file, str(path)))


if __name__ == "__main__":
    main()
