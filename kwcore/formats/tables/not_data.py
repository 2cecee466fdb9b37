"""Files that are given as data by mistake, named for what they are."""

import re

from kwcore.errors import InputError
from kwcore.formats.source import Source, is_model

_EXPORT = "Save the table as CSV, xlsx or Parquet."
_FROM_PYTHON = "Save a table as CSV or Parquet; pass a fitted scikit-learn SVM to kwcore.from_sklearn."
_BINARY_KINDS = (
    (rb"PK\x03\x04.*word/document", "a Word document", _EXPORT),
    (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ]", "an archive", "Unpack it and choose the data file in it."),
    (rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18", "packed with Zstandard or LZ4", "Unpack it first."),
    (
        rb"\x80[\x02-\x05]|\([dl]p0\n|[}\]]q[\x00\x01]|c[\w.]+\n\w+\n(p0\n|q\x00)",
        "a Python pickle, which is never opened because it can run code",
        _FROM_PYTHON,
    ),
    (
        rb"x[\x01\x9c\xda]|x\x5e.{0,9}[\x00-\x08\x80-\xff]",
        "packed as joblib packs a pickle",
        _FROM_PYTHON,
    ),
    (
        rb"\xac\xed\x00\x05",
        "a Weka model or another Java object",
        "Save its data from Weka as ARFF or CSV and train on that, or give a LIBSVM model file.",
    ),
    (
        rb"RD[XAB][23]\r?\n|[XB]\n(\x00{3}[\x02\x03]|[\x02\x03]\x00{3})|A\r?\n[23]\r?\n\d{6}\r?\n",
        "an R data file",
        "In R, save a table with write.csv, or an e1071 model with write.svm.",
    ),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"\x89HDF|MATLAB \d\.\d MAT", "an HDF5 or MATLAB file", _EXPORT),
    (rb"SQLite format 3", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\x00", "a DuckDB database", _EXPORT),
    (rb"\x00\x01\x00\x00Standard ", "an Access database", _EXPORT),
    (rb"ARROW1\x00|FEA1", "an Arrow or Feather file", _EXPORT),
)
_TEXT_KINDS = (
    (
        r"(?i)\s*<(!doctype|html|\?xml|table|head|body)[\s>]",
        "a web page or XML",
        "Download the data file itself, or open this one in a spreadsheet and save it as CSV.",
    ),
    (r"version https://git-lfs", "a Git LFS pointer, not the file itself", "Fetch it with git lfs pull."),
    (
        r"\s*(y\s*\n\S+ +\S+\s*\n\S+ +\S+\s*\n)?x *\n\s*[-+\d.]+ +[-+\d.]+\s*\n\d+ +\S+ +\S+ *(\n|$)",
        "an svm-scale range file, not data",
        "Give it as the range file of a model.",
    ),
)


def refuse_binary(source: Source) -> None:
    for pattern, kind, remedy in _BINARY_KINDS:
        if re.match(pattern, source.content[:10_000], re.DOTALL):
            raise InputError(f"{source.name} is {kind}. {remedy}")
    if is_model(source):
        raise InputError(
            f"{source.name} is a trained model, not data. Open it as a model, or choose a data file."
        )


def refuse_text(text: str, name: str) -> None:
    for pattern, kind, remedy in _TEXT_KINDS:
        if re.match(pattern, text[:2000]):
            raise InputError(f"{name} is {kind}. {remedy}")
