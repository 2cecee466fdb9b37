"""The commands and their flags."""

import argparse
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import NoReturn

from kwcore.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """The commands' flags take a second to import, which starting the dashboard need not wait for."""
    options, others = _dashboard(add_help=False).parse_known_args(arguments)
    return _with_commands().parse_args(arguments) if others else options


def _dashboard(add_help: bool) -> argparse.ArgumentParser:
    about = "See which features and products a kernel SVM relies on. Without a command, starts the dashboard."
    top = _Parser(prog="kernel-weights", description=about, allow_abbrev=False, add_help=add_help)
    top.set_defaults(command=None)
    top.add_argument("--version", action="version", version=_version())
    top.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this computer only)"
    )
    top.add_argument("--port", type=int, help="default: 8501, or the next free one")
    top.add_argument("--no-browser", action="store_true", help="do not open a browser")
    top.add_argument("--public-url", metavar="URL", help="the address that colleagues use, for links")
    top.add_argument("--sign-in", metavar="FILE", help="require sign-in, as this TOML file sets it up")
    return top


def _with_commands() -> argparse.ArgumentParser:
    top = _dashboard(add_help=True)
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, purpose: str, *formats: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if formats:
            sub.add_argument("file", metavar="FILE")
            sub.add_argument("--format", choices=formats, default="table")
            _reading(sub)
        return sub

    weights = command(
        "weights", "print the largest weights of a LIBSVM model, or train one on data", "table", "csv", "json"
    )
    _training(weights)
    weights.add_argument("--top", type=int, default=20, metavar="N", help="how many terms (default: 20)")
    weights.add_argument("--all", action="store_true", help="stream every term; needs --format csv")
    weights.add_argument(
        "--by", choices=["weight", "coefficient", "effect"], default="weight", help="what to rank by"
    )
    weights.add_argument("--max-degree", type=int, metavar="K", help="where to cut an RBF or sigmoid series")
    weights.add_argument("--classes", nargs=2, metavar=("NEGATIVE", "POSITIVE"), help="default: every pair")
    _with_model_file(weights, "its data, for effects and the check")
    _predict(command("predict", "predict rows with a saved run or model, or rank them with reasons"))
    _report(command("report", "go from a table to a report, with the dashboard's defaults"))
    command("inspect", "show how a data file is read", "table", "json")
    _sweep(command("sweep", "score a grid of parameters by cross-validation", "table", "csv", "json"))
    _tune(command("tune", "find the best model", "table", "csv", "json"))
    _runs(command("runs", "list, move or delete saved runs, withdraw their links, or cap their size"))
    command("stop", "end the dashboard, such as one that kwcore.show started")
    return top


def _reading(sub: argparse.ArgumentParser) -> None:
    group = sub.add_argument_group("reading data (each is guessed if left out)")
    group.add_argument("--target", metavar="COL", help="the column to predict; '' for none")
    group.add_argument("--sheet", metavar="NAME")
    group.add_argument("--encoding", metavar="NAME")
    group.add_argument("--separator", metavar="CHAR", help="one character, 'tab' or 'whitespace'")
    group.add_argument("--decimal", metavar="MARK", help="'.' or ','")
    group.add_argument("--skip-rows", type=int, metavar="N", help="rows above the table")
    group.add_argument("--header-rows", type=int, metavar="N")
    group.add_argument(
        "--type", action="append", default=[], metavar="COL=TYPE", help="numeric, categorical, text or other"
    )
    group.add_argument(
        "--use", action="append", default=[], metavar="COL", help="keep a column that would be left out"
    )
    group.add_argument("--drop", action="append", default=[], metavar="COL", help="leave a column out")
    group.add_argument(
        "--missing", action="append", default=[], metavar="VALUE", help="treat it as missing, such as -999"
    )
    group.add_argument(
        "--order", action="append", default=[], metavar="COL=A,B,C", help="the order of a category's levels"
    )
    group.add_argument(
        "--undo",
        action="append",
        default=[],
        metavar="CHECK[:COL]",
        help="do not make a check, such as gap_code, or all",
    )
    group.add_argument(
        "--rename", action="append", default=[], metavar="COL=NAME", help="read a column under another name"
    )
    group.add_argument("--transpose", action="store_true", help="each column of the file is a sample")


def _training(sub: argparse.ArgumentParser, with_kernel: bool = True) -> None:
    from kwcore.model.settings import OPTIONS
    from kwcore.space.kernels import KERNEL_OPTIONS, KERNELS

    group = sub.add_argument_group("training" if with_kernel else "training (what is given is not varied)")
    if with_kernel:
        group.add_argument("--kernel", choices=list(KERNELS), help="default: polynomial")
    for name, option in (KERNEL_OPTIONS | OPTIONS if with_kernel else OPTIONS).items():
        flag, words = f"--{name.replace('_', '-')}", ", ".join(option.choices)
        if option.kind is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=option.help)
        else:
            usual = "" if name == "svm_type" else f" Default: {option.default or option.unset}."
            about = option.help + f" One of {words}." * (option.kind is str) + usual
            group.add_argument(flag, type=option.parse, help=about)


def _with_model_file(sub: argparse.ArgumentParser, use_of_data: str) -> None:
    group = sub.add_argument_group("with a model file")
    group.add_argument("--ranges", metavar="FILE", help="its svm-scale range file")
    group.add_argument("--names", metavar="FILE", help="its feature names, one a line")
    group.add_argument("--data", metavar="FILE", help=use_of_data)


def _predict(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("model", metavar="MODEL", help="a run's id, a file from kwcore.save, or a LIBSVM model")
    sub.add_argument("file", metavar="FILE", nargs="?", help="the rows (default: the run's own, held out)")
    sub.add_argument("--format", choices=["table", "csv", "json"], default="csv")
    sub.add_argument("--top", type=int, metavar="N", help="rank the rows, and list N with their reasons")
    sub.add_argument("--goal", metavar="CLASS", help="the class to rank by; for a quantity, high or low")
    sub.add_argument("--where", metavar="COL=VALUE", help="rank only these rows; a range is COL=LOW..HIGH")
    _with_model_file(sub, "its data, for reasons to compare a row with")
    _reading(sub)


def _report(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("file", metavar="FILE")
    sub.add_argument("-o", "--output", required=True, metavar="OUT", help="its ending says what to write")
    sub.add_argument("--like", metavar="RUN", help="repeat this saved run (an id or a link) or bundle")
    _reading(sub)


def _sweep(sub: argparse.ArgumentParser) -> None:
    _training(sub)
    values = "such as cost=0.1,1,10 or gamma=0.001..1/7; repeatable (default: C and gamma)"
    sub.add_argument("--grid", action="append", default=[], metavar="NAME=VALUES", help=values)
    sub.add_argument("--folds", type=int, default=5)
    _scoring(sub, "accuracy, or r2 for numbers", "for one fit")


def _tune(sub: argparse.ArgumentParser) -> None:
    _training(sub, with_kernel=False)
    sub.add_argument("--seed", type=int, help="of the folds (default: 0)")
    sub.add_argument("--save", metavar="FILE", help="where to save the model")
    _scoring(sub, "auc for two classes, balanced_accuracy for more, r2 for numbers", "for the whole search")


def _scoring(sub: argparse.ArgumentParser, usual_metric: str, limited: str) -> None:
    sub.add_argument("--group", metavar="COL", help="keep the rows of each group in one fold")
    sub.add_argument(
        "--in-order",
        action=argparse.BooleanOptionalAction,
        help="score later rows from earlier ones, or shuffle (default: chosen from the table)",
    )
    sub.add_argument(
        "--metric", help=f"accuracy, balanced_accuracy, auc, r2, mae or rmse (default: {usual_metric})"
    )
    sub.add_argument("--time-limit", type=float, metavar="SECONDS", help=limited)
    sub.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")


def _runs(sub: argparse.ArgumentParser) -> None:
    actions = sub.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="every visitor's runs")
    actions.add_parser("delete", help="delete runs by id").add_argument("ids", nargs="+", metavar="ID")
    export = actions.add_parser("export", help="write a run, with its data, to one file")
    export.add_argument("id", metavar="ID")
    export.add_argument("file", metavar="FILE")
    actions.add_parser("import", help="read such a file").add_argument("file", metavar="FILE")
    for name, about in (
        ("withdraw", "end a results-only link, or every link to a run; the run stays"),
        ("hand-over", "print a link that gives a run to a new owner"),
    ):
        actions.add_parser(name, help=about).add_argument(
            "link", metavar="LINK", help="an address, or its id"
        )
    prune = actions.add_parser("prune", help="delete old runs")
    prune.add_argument("--older-than", type=float, required=True, metavar="DAYS")
    prune.add_argument("--untitled", action="store_true", help="spare runs that have a title")
    prune.add_argument("--dry-run", action="store_true", help="only list them")
    cap = actions.add_parser("cap", help="show or set the size at which uploads are refused")
    cap.add_argument("size", nargs="?", metavar="SIZE", help="such as 500MB or 20GB, or 'none'")


def _version() -> str:
    try:
        return version("kernel-weights")
    except PackageNotFoundError:
        return "not installed"
