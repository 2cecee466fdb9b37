"""Calls and commands as users of release 0.1 wrote them, in public names only.

results.json is what that release gave: `python program.py results.json` with it on the path. Never remake it
with a later one.
"""

import io
import json
import os
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy import sparse

import kwcore as kw
from kwcore.cli.main import main

STORE = Path(__file__).parents[1].resolve() / "store" / "format_1"
MODEL = """svm_type c_svc\nkernel_type polynomial\ndegree 2\ngamma 0.5\ncoef0 1\nnr_class 2\ntotal_sv 3
rho 0.3\nlabel 1 -1\nnr_sv 2 1\nSV\n0.5 1:1 2:-0.5\n0.25 1:0.2 2:0.9\n-0.75 1:-0.4 2:0.1\n"""
GRID = {"cost": [0.1, 3], "degree": [1, 2]}


def write_files():
    """The files that the calls and commands name, in the working folder."""
    a, b, c, noise = np.random.RandomState(0).normal(size=(4, 60)).round(2)
    table = pd.DataFrame({"a": a, "b": 10 + 5 * b, "c": c, "kind": np.resize(["p", "q", "r", "q"], 60)})
    table = table.assign(site=np.arange(60) % 12, level=(a * b + c + noise / 4).round(3))
    table = table.assign(grade=pd.qcut(table.level, 3, ["hi", "lo", "mid"]))
    table = table.assign(y=np.where(table.level > 0.3, "yes", "no"))
    table.loc[5, "c"] = np.nan
    for target in ("y", "grade", "level"):
        table[["a", "b", "c", "kind", "site", target]].round(3).to_csv(f"{target}.csv", index=False)
    pd.DataFrame({"u": [1, 2, 4], "y": [0, 1, 0]}).to_excel("book.xlsx", sheet_name="two", index=False)
    Path("odd.txt").write_bytes("title\né|zip|id|v\n1,5|10|1|x\n2,5|20|2|z\n4,0|10|3|x\n".encode("cp1252"))
    Path("svm.model").write_text(MODEL)
    Path("svm.range").write_text("x\n-1 1\n1 0 20\n2 10 30\n")
    Path("names.txt").write_text("heat\nload\n")
    Path("rows.txt").write_text("1 1:15 2:12\n-1 1:3 2:22\n1 1:18 2:29\n")


def data(target="y"):
    return kw.read_data(f"{target}.csv", target, drop=["site"])


def rows():
    return pd.read_csv("y.csv").iloc[3:7]


def shown(model, rows=rows):
    top = kw.expand(model, max_degree=2).top(3)
    return [model.features, model.classes, model.predict(rows()), model.decision_values(rows()), top]


def expansion(w):
    blocks = pd.concat(w.blocks())
    tops = [
        w.top(2, "coefficient"),
        w.top(count=2, by="effect"),
        len(w.top()),
        len(blocks),
        blocks.weight.sum(),
    ]
    pairs = [w.pair_matrix().shape, w.pair_matrix(["a", "b"]), w.pair_matrix(features=["c"])]
    return [tops, pairs, w.evaluate(rows=rows()), w.intercept, w.exact, w.max_degree]


def forms_of_rows():
    model = kw.train(kw.read_data(pd.read_csv("y.csv")[["a", "b", "y"]]))
    frame = rows()[["a", "b"]]
    forms = [frame, frame.to_numpy(), sparse.csr_array(frame), frame.iloc[0], dict(frame.iloc[0])]
    return [model.decision_values(rows=form, classes=("yes", "no")) for form in forms]


def reading():
    layout = {"encoding": "cp1252", "separator": "|", "decimal": ",", "skip_rows": 1, "header_rows": 1}
    with Path("odd.txt").open("rb") as file:
        odd = kw.read_data(source=file, target="v", types={"zip": "categorical"}, use=["id"], **layout)
    return [
        shown(kw.train(each), lambda each=each: each)
        for each in (odd, kw.read_data("book.xlsx", sheet="two"))
    ]


def imported():
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    table = pd.read_csv("y.csv")
    pipeline = make_pipeline(StandardScaler(), SVC(kernel="poly", degree=2, coef0=1))
    pipeline.fit(table[["a", "b"]].to_numpy(), table.y)
    models = [
        kw.read_model("svm.model", "svm.range"),
        kw.read_model(source="svm.model", ranges="svm.range", names=["u", "v"], data="rows.txt"),
        kw.from_sklearn(estimator=pipeline, names=["u", "v"]),
    ]
    return [shown(model, lambda: [[1.0, 12], [-1, 14]]) for model in models]


def analyses():
    model, pair, two = kw.train(data("grade"), kw.RBF()), ("mid", "hi"), ["a", "b"]
    shares = [
        kw.shapley(model, rows().iloc[0], rows(), pair),
        kw.shapley(model=model, row=rows().iloc[1], background=rows(), classes=pair, columns=two),
    ]
    return [
        kw.pair_strengths(model, rows(), pair),
        kw.pair_strengths(model=model, background=rows(), classes=pair, columns=two),
        [[each.base, each.values, each.pairs] for each in shares],
    ]


def stability():
    """The bands were corrected since, so their values are not held."""
    tables = [
        kw.stability(data(), kw.Linear(), ("yes", "no"), seed=1, group="site", cost=2),
        kw.stability(data=data(), kernel=kw.Polynomial(), classes=None, columns=["a", "b"], in_order=True),
    ]
    names = {"low", "high", "stable", "twins"}
    return [[each.sort_values("term")[["term", "features", "weight"]], names <= set(each)] for each in tables]


def swept(result):
    return [result.scores, result.best, result.simplest, result.folds[0][1], shown(result.model(0))]


def refusal():
    try:
        kw.train(data(), cost=-1)
    except kw.InputError as error:
        return isinstance(error, ValueError)


REGRESSION = {"cost": 2, "nu": 0.3, "epsilon": 0.4, "tolerance": 1e-5, "scaling": "range"}
CALLS = {
    "defaults": lambda: shown(kw.train(data())),
    "linear": lambda: shown(kw.train(data=data(), kernel=kw.Linear(), scaling="none", gaps="drop")),
    "in order": lambda: [
        shown(kw.train(data("level"), kw.Polynomial(3, 0.1, 2), svm_type=kind, **REGRESSION))
        for kind in ("epsilon-svr", "nu-svr")
    ],
    "by name": lambda: [
        shown(kw.train(data("grade"), kw.RBF(gamma=0.2), svm_type="nu-svc", nu=0.4, tolerance=0.01)),
        shown(kw.train(data("level"), kw.Polynomial(degree=2, gamma=0.3, coef0=0), cost=3, epsilon=0.2)),
        shown(kw.train(data(), kw.Sigmoid(gamma=0.05, coef0=-0.5), class_weights="balanced")),
        shown(kw.train(data(), kw.Sigmoid(), class_weights={"yes": 3}, sample=40)),
        shown(kw.train(data(), kw.RBF(0.1), svm_type="one-class")),
    ],
    "expand": lambda: [
        expansion(kw.expand(kw.train(data("grade"), kw.RBF()), ("mid", "lo"), 3)),
        expansion(kw.expand(model=kw.train(data()), classes=("yes", "no"))),
        kw.expand(kw.train(data(), kw.RBF(0.02))).max_degree,
    ],
    "feature_map": lambda: [
        kw.feature_map(kw.Sigmoid(0.3, 0.2), [[1, 2]], 3),
        kw.feature_map(kernel=kw.RBF(), rows=rows()[["a", "b"]][:1], max_degree=None),
    ],
    "sweep": lambda: [
        swept(kw.sweep(data(), kw.Polynomial(), GRID)),
        swept(kw.sweep(data(), kw.Polynomial(), {"gamma": [0.1], "coef0": [0, 2]}, 3, metric="auc", seed=4)),
        swept(kw.sweep(data("level"), kw.Linear(), {"epsilon": [0.1, 1]}, group="site", cost=2)),
        swept(
            kw.sweep(
                data=data(), kernel=kw.RBF(), grid={"nu": [0.3]}, folds=2, in_order=True, svm_type="nu-svc"
            )
        ),
        swept(kw.sweep(data(), kw.Linear(), {"cost": [1]}, time_limit=None, scheduler=None)),
    ],
} | {call.__name__: call for call in (forms_of_rows, reading, imported, analyses, stability, refusal)}

COMMANDS = [
    "inspect book.xlsx --sheet two --format json",
    "inspect odd.txt --target v --encoding cp1252 --separator | --decimal , --skip-rows 1 --header-rows 1"
    " --type zip=categorical --use id --drop é --format json",
    "weights y.csv --top 3 --format json",
    "weights grade.csv --kernel rbf --gamma 0.05 --max-degree 3 --top 2 --by effect --format json",
    "weights grade.csv --classes mid hi --svm-type nu-svc --nu 0.3 --scaling range --top 2 --format csv",
    "weights y.csv --degree 3 --coef0 2 --cost 4 --class-weights balanced --sample 50 --top 2 --format csv",
    "weights level.csv --kernel linear --epsilon 0.3 --tolerance 0.01 --gaps drop --all --format csv",
    "weights svm.model --ranges svm.range --names names.txt --data rows.txt --by effect --format json",
    "sweep y.csv --grid cost=0.1,10 --grid gamma=0.01..1/3 --metric auc --folds 3 --format json",
    "sweep level.csv --drop site --group site --grid cost=1 --time-limit 60 --format csv",
    "sweep y.csv --in-order --grid degree=1,2 --scheduler= --format csv",
    "weights y.csv --format table",
    "weights y.csv --cost -1",
    "runs list",
    "runs prune --older-than 0 --untitled --dry-run",
    "runs delete 583a8d06709e89eb546f1a9bf7f78acf",
    "runs cap 20GB",
    "--host 127.0.0.1 --port 8599 --no-browser --public-url https://example.com/kw",
]


def command(line):
    """The exit status, and whatever is meant for programs. Sentences for people may be reworded."""
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, KERNEL_WEIGHTS_HOME=home):
        shutil.copy(STORE / "store.sqlite", home)
        with (
            redirect_stdout(io.StringIO()) as printed,
            mock.patch("os.execv", side_effect=SystemExit) as start,
        ):
            try:
                status = main(line.split())
            except SystemExit:
                return dict.fromkeys((flag for flag in start.call_args[0][1] if "--server." in flag), True)
            if line.startswith("runs delete"):  # the list is what counts, and not the deletion's own report
                printed.seek(printed.truncate(0))
            if line.startswith("runs"):
                main(["runs", "list"])
    text = printed.getvalue()
    if line.endswith("json"):
        found = json.loads(text)
        return [
            status,
            found | {key: type(found[key]).__name__ for key in {"notes", "warnings"} & set(found)},
        ]
    if line.endswith("csv"):
        return [status, pd.read_csv(io.StringIO(text))]
    return [status, [word for word in text.split() if len(word) == 32 and word.isalnum()]]


def plain(value):
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("list")
    elif isinstance(value, pd.Series):
        value = value.to_dict()
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return (None if np.isnan(value) else float(f"{value:.7g}")) if isinstance(value, float) else value


def result(name):
    return plain(CALLS[name]() if name in CALLS else command(name))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_files()
        lines = [f"{json.dumps(name)}: {json.dumps(result(name))}" for name in [*CALLS, *COMMANDS]]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
