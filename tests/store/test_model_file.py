import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.svm import SVC

from kwcore import (
    RBF,
    InputError,
    Polynomial,
    Sigmoid,
    from_sklearn,
    load,
    read_data,
    read_model,
    save,
    train,
)
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import Source
from tests.reference import mixed_table, wide_sparse_text
from tests.worded import mixed

TABLE = mixed_table().assign(income=lambda table: np.exp(table["size"] / 5))
TABLE = TABLE.mask(TABLE.index.to_numpy()[:, None] % 11 == range(TABLE.shape[1]))
FILES = {
    "table.csv": TABLE.to_csv(index=False),
    "wide.txt": wide_sparse_text(),
    "words.csv": mixed(150).assign(tags=np.resize(["a;b", "b;c", "c", "a;c;d"], 150)).to_csv(index=False),
}
STEPS = [
    {"step": "keep", "of": "size", "low": 35},
    {"step": "ratio", "of": ["age", "size"]},
    {"step": "merge", "of": "colour", "levels": ["red"], "name": "bright"},
    {"step": "rename", "of": "open", "name": "staffed"},
]
# The file, how it is read, the kernel and how it is trained.
KINDS = [
    ("table.csv", {"target": "y"}, Polynomial(), {"class_weights": {"no": 2}}),
    ("table.csv", {"target": "colour"}, RBF(), {"scaling": "range", "gaps": "drop"}),
    ("table.csv", {"target": "age"}, Sigmoid(), {"svm_type": "nu-svr"}),
    ("table.csv", {"target": "", "drop": ["income"]}, RBF(), {"scaling": "none"}),
    ("wide.txt", {}, Polynomial(gamma="scale"), {}),
    ("table.csv", {"target": "y"}, RBF(), {"unskew": True, "relevance": True}),
    ("table.csv", {"target": "y", "steps": STEPS, "missing": {"colour": ["green"]}}, Polynomial(), {}),
    ("table.csv", {"target": "colour"}, RBF(), {"probability": True}),
    ("table.csv", {"target": "y"}, Polynomial(), {"solver": "landmarks", "probability": True}),
    ("table.csv", {"target": "age"}, RBF(), {"solver": "landmarks", "unskew": True}),
    ("words.csv", {"target": "mood", "types": {"review": "text", "tags": "text"}}, Polynomial(), {}),
]
PREDICTING = """
import json, sys, kwcore, pandas
def outputs(model, file):
    rows = pandas.read_csv(file) if file.endswith(".csv") else kwcore.read_data(file)
    rows = rows if model.settings else rows[list(model.features)].dropna()
    found = [model.predict(rows), model.decision_values(rows), kwcore.expand(model, None, 2).top(5).weight]
    found += [model.probabilities(rows).to_numpy()] if model.calibration else []
    return [list(model.features), *(values.tolist() for values in found)]
"""


def pipeline(*steps):
    known = TABLE.dropna()
    return from_sklearn(make_pipeline(*steps, SVC()).fit(known[["size", "age"]], known.y))


def test_a_saved_model_predicts_the_same_in_a_new_process(tmp_path):
    exec(PREDICTING, names := {})
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    models = [
        (train(read_data(tmp_path / name, **reading), kernel, **training), name)
        for name, reading, kernel, training in KINDS
    ]
    assert {"log income", "age / size", "review:not"} <= {
        name for each, _ in models for name in each.features
    }
    cases, expected = [], []
    for number, (model, name) in enumerate([*models, (pipeline(RobustScaler()), "table.csv")]):
        save(model, path := tmp_path / f"{number}.kwmodel")
        cases.append([str(path), str(tmp_path / name)])
        expected.append(names["outputs"](model, str(tmp_path / name)))
    script = PREDICTING + (
        "print(json.dumps([outputs(kwcore.load(path), file) for path, file in json.loads(sys.argv[1])]))"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", script, json.dumps(cases)])) == expected


def test_a_pipeline_that_only_a_pickle_could_hold_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="runs scikit-learn's 'PCA'"):
        save(pipeline(PCA()), tmp_path / "m")
    assert not list(tmp_path.iterdir())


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
