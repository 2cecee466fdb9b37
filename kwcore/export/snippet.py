"""The Python that repeats a run with kwcore's public names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kwcore.model.model import ClassPair
from kwcore.model.settings import Settings
from kwcore.space.kernels import Kernel

_LINE_WIDTH = 88


def snippet(
    file_name: str,
    read_options: Mapping[str, Any],
    kernel: Kernel,
    settings: Settings,
    classes: ClassPair = None,
    max_degree: int | None = None,
) -> str:
    """Read the file, train and expand. `read_options` are read_data's keyword arguments."""
    reading = {name: value for name, value in read_options.items() if value not in (None, (), [], {})}
    shown = {"svm_type", "scaling", *settings.tunable, *(option.name for option in settings.differences())}
    training = {name: value for name, value in settings.parameters.items() if name in shown}
    if isinstance(settings.class_weights, tuple):
        training["class_weights"] = dict(settings.class_weights)
    return _script(
        [
            _call("data = kwcore.read_data", [_literal(file_name)], reading),
            _call(f"kernel = kwcore.{type(kernel).__name__}", [], kernel.parameters),
            _call("model = kwcore.train", ["data", "kernel"], training),
        ],
        classes,
        max_degree,
    )


def import_snippet(
    model_name: str,
    ranges_name: str | None = None,
    names: str | Sequence[str] | Mapping[int, str] | None = None,
    classes: ClassPair = None,
    max_degree: int | None = None,
) -> str:
    """Read a LIBSVM model and expand it. `names` is as read_model takes it; a text is a file's name."""
    call = _call("model = kwcore.read_model", [_literal(model_name)], {"ranges": ranges_name, "names": names})
    return _script([call], classes, max_degree)


def _script(steps: list[str], classes: ClassPair, max_degree: int | None) -> str:
    options = {"classes": None if classes is None else tuple(classes), "max_degree": max_degree}
    ending = [_call("weights = kwcore.expand", ["model"], options), "print(weights.top(20))"]
    return "\n".join(["import kwcore", "", *steps, *ending, ""])


def _call(start: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    arguments = arguments + [
        f"{name}={_literal(value)}" for name, value in options.items() if value is not None
    ]
    line = f"{start}({', '.join(arguments)})"
    return (
        line
        if len(line) <= _LINE_WIDTH
        else "".join([f"{start}(\n", *(f"    {a},\n" for a in arguments), ")"])
    )


def _literal(value: object) -> str:
    return repr(_plain(value))


def _plain(value: object) -> object:
    """Only built-in types, whose repr is a literal whatever text they hold."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, list | set | frozenset):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value)
