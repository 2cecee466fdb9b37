import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, Linear, Polynomial, expand, read_data
from kwcore.export.snippet import import_snippet, snippet
from kwcore.model.fitting import fit
from kwcore.model.settings import Settings

FILE, TARGET = "it's {a}; #1.csv", '"y"); 1/0 \\'


def run(source):
    names = {}
    exec(source, names)
    return names


@pytest.mark.parametrize(
    ("kernel", "settings", "classes"),
    [
        (Polynomial(3, 0.2, 0.0), Settings(cost=3, class_weights=(("2", 5.0),)), [np.int64(2), np.int64(0)]),
        (Linear(), Settings(class_weights="balanced", gaps="drop", sample=20, tolerance=0.1), None),
        (RBF(), Settings("nu-svr", nu=0.3, scaling="range"), None),
    ],
)
def test_the_snippet_repeats_the_run(tmp_path, monkeypatch, capsys, kernel, settings, classes):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
    table.loc[2, "a"], table[TARGET], table["d"] = None, [0, 1, 2] * 10, [1, 2, 2] * 9 + [3] * 3
    table.to_csv(FILE, sep=";", index=False)
    options = {"target": TARGET, "separator": ";", "skip_rows": 0, "sheet": None, "drop": ("c",), "use": ()}
    options["types"] = {"d": "categorical"}
    expected = expand(fit(settings.examples(read_data(FILE, **options)), kernel, settings), classes, 3)
    names = run(snippet(FILE, options, kernel, settings, classes, 3))
    pd.testing.assert_frame_equal(names["weights"].top(50), expected.top(50), check_exact=True)
    assert "weight" in capsys.readouterr().out


def test_the_import_snippet_reads_every_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 2\nlabel 1 0\nnr_sv 1 1\nSV\n"
    (tmp_path / FILE).write_text(header + "1 1:1\n-1 1:-0.5\n")
    (tmp_path / "r").write_text("x\n-1 1\n1 0 20\n")
    (tmp_path / "n").write_text(TARGET)
    for names in ([TARGET], {1: TARGET}, "n"):
        result = run(import_snippet(FILE, "r", names, classes=(1, 0)))
        assert result["weights"].top()[["term", "weight"]].to_numpy().tolist() == [[TARGET, -1.5]]
        assert result["model"].scaler.center == [10]
    assert run(import_snippet(FILE))["model"].features == ("x1",)
