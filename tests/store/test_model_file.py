import json
import subprocess
import sys

import numpy as np
import pytest

from kwcore import RBF, InputError, Polynomial, Sigmoid, load, read_data, read_model, save, train
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import Source
from tests.reference import mixed_table, wide_sparse_text

TABLE = mixed_table().assign(income=lambda table: np.exp(table["size"] - table["size"].mean()) * 1000)
TABLE = TABLE.mask(TABLE.index.to_numpy()[:, None] % 11 == range(TABLE.shape[1]))
FILES = {"table.csv": TABLE.to_csv(index=False), "wide.txt": wide_sparse_text()}
# The file, how it is read, the kernel and how it is trained.
KINDS = [
    ("table.csv", {"target": "y"}, Polynomial(), {"class_weights": {"no": 2}}),
    ("table.csv", {"target": "colour"}, RBF(), {"scaling": "range", "gaps": "drop"}),
    ("table.csv", {"target": "age"}, Sigmoid(), {"svm_type": "nu-svr"}),
    ("table.csv", {"target": "", "drop": ["income"]}, RBF(), {"scaling": "none"}),
    ("wide.txt", {}, Polynomial(gamma="scale"), {}),
]
PREDICTING = """
import json, sys, kwcore
def outputs(model, rows):
    found = [model.predict(rows), model.decision_values(rows), kwcore.expand(model, None, 2).top(5).weight]
    return [values.tolist() for values in found]
"""


def test_a_saved_model_predicts_the_same_in_a_new_process(tmp_path):
    exec(PREDICTING, names := {})
    cases, expected = [], []
    for number, (name, reading, kernel, training) in enumerate(KINDS):
        (file := tmp_path / name).write_text(FILES[name])
        model = train(data := read_data(file, **reading), kernel, **training)
        save(model, path := tmp_path / f"{number}.kwmodel")
        cases.append([str(path), str(file), reading])
        expected.append(names["outputs"](model, data))
    script = PREDICTING + (
        "print(json.dumps([outputs(kwcore.load(path), kwcore.read_data(file, **reading))"
        " for path, file, reading in json.loads(sys.argv[1])]))"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", script, json.dumps(cases)])) == expected


def test_an_imported_model_is_saved_with_its_ranges(tmp_path):
    data = read_data(mixed_table()[["size", "age", "y"]])
    files = {name: Source(name, content) for name, content in libsvm_files(train(data), data).items()}
    model = read_model(files["svm.model"], files["svm.range"])
    save(model, tmp_path / "m")
    assert load(tmp_path / "m").decision_values([[1, 2]]) == model.decision_values([[1, 2]])


def test_wrong_files_and_arguments_are_named(tmp_path):
    model, path = train(read_data(mixed_table())), tmp_path / "m.kwmodel"
    save(model, path)
    with pytest.raises(InputError, match="damaged or cut short"):
        load(Source("m", path.read_bytes()[:-30]))
    with pytest.raises(InputError, match="a model and then a path"):
        save(path, model)
    with pytest.raises(InputError, match="cannot be written"):
        save(model, tmp_path)
    assert [each.name for each in tmp_path.parent.glob("*.partial")] == []
