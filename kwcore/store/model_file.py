"""A model as a file of our own."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from kwcore.errors import InputError
from kwcore.formats import source as sources
from kwcore.formats.zips import member
from kwcore.model.model import Model
from kwcore.store import archive, codec


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model to a file, with its preparation. Nothing is pickled.

    The file holds rows of the data: the support vectors, and up to 4,000 for `unfamiliar`. A regression's
    ranges are saved too, so it is cross-validated now if it has not been.

    Parameters
    ----------
    model : a trained or imported model
    path : where to write it; `.kwmodel` is the usual ending

    Examples
    --------
    >>> import kwcore, pandas, tempfile
    >>> data = kwcore.read_data(pandas.DataFrame({"size": [1, 2, 8, 9], "sold": ["no", "no", "yes", "yes"]}))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     kwcore.save(kwcore.train(data), f"{folder}/sold.kwmodel")
    ...     kwcore.load(f"{folder}/sold.kwmodel").predict({"size": 7}).tolist()
    ['yes']
    """
    if not isinstance(model, Model) or not isinstance(path, str | os.PathLike):
        raise InputError("Give a model and then a path, as in save(model, 'churn.kwmodel').")
    with suppress(InputError):  # too few rows for folds
        model = model.validated if model.task == "regression" else model
    archive.write(Path(path), file_of(model))


def load(path: sources.Loadable) -> Model:
    """Read a model that `save` wrote.

    Parameters
    ----------
    path : a path or a binary file

    Returns
    -------
    Model
        It predicts as the saved one did. To rank terms by effect, add rows with `model.with_data(rows)`.

    Examples
    --------
    >>> import io, kwcore
    >>> kwcore.load(io.BytesIO(b"size,sold"))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    kwcore.errors.InputError: data is not a Kernel Weights model. ...
    """
    with archive.reading(sources.load(path), "model") as (_, members):
        return checked(codec.unpack_model(member(members, "model.npz")))


def file_of(model: Model) -> bytes:
    whole = replace(model, saved_rows=model.saved_rows if model.reference is None else model.usual_rows)
    return archive.pack("model", {}, {"model.npz": codec.pack_model(whole)})


def checked(model: Model) -> Model:
    """A model from outside, once its parts are seen to fit one another."""
    widths = {model.vectors.shape[1], len(model.features), len(model.scaler.scale)}
    widths |= set() if model.saved_rows is None else {model.saved_rows.shape[1]}
    decisions = model.all_decisions(
        model.vectors[:1] if model.vectors.shape[0] else np.zeros((1, max(widths)))
    )
    if len(widths) > 1 or decisions.shape[1] != len(model.class_pairs) or not np.isfinite(decisions).all():
        raise InputError("the parts of the model do not fit together")
    model.predictions_from(decisions)
    return model
