"""Every view of every kind of model, drawn without a browser."""

import re
from dataclasses import replace

import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, RobustScaler
from sklearn.svm import SVC

from kwcore import RBF, Additive, Linear, Polynomial, Sigmoid, from_sklearn
from kwcore.export import run_files
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.source import Source
from kwcore.notebook.show import store_run
from kwcore.views.parts.glossary import MEANINGS, meanings_in
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sweeps import start_sweep
from pages.parts import text
from tests.drawing import drawer
from tests.reference import mixed_table, wide_sparse_text
from tests.workspace.conftest import ann, services
from tests.workspace.steps import polynomial, table_file, trained

__all__ = ["ann", "services"]

VIEWS = {
    "data": [None],
    "train": [None],
    "weights": ["heatmap", "curves", "terms", "check"],
    "interactions": ["strengths", "groups", "pair", "own", "stability"],
    "explain": ["row", "whatif", "best", "summary", "file"],
    "explore": ["grid", "paths", "persists", "compare", "file"],
    "share": [None],
}
TABLE = mixed_table(rows=80)
GAPPY = TABLE.mask(TABLE.index.to_numpy()[:, None] % 11 == range(5))
KINDS = {
    "additive, gaps and categories": (table_file(GAPPY), "y", Additive(), {}),
    "additive, three classes, no pairs": (table_file(TABLE), "colour", Additive(1), {}),
    "additive, a long tail": (table_file(GAPPY.assign(size=1.2 ** TABLE["size"])), "size", Additive(), {}),
    "gaps and categories": (table_file(GAPPY), "y", Polynomial(), {"class_weights": {"no": 2, "yes": 1}}),
    "three classes, no pair terms": (table_file(TABLE), "colour", Polynomial(3, coef0=0), {}),
    "regression, rbf": (table_file(GAPPY), "size", RBF(), {"gaps": "drop"}),
    "one-class": (table_file(TABLE), "", RBF(), {}),
    "sigmoid on two features": (table_file(TABLE[["size", "age", "y"]]), "y", Sigmoid(), {}),
    "linear on one feature": (table_file(TABLE[["age", "y"]]), "y", Linear(), {}),
    "no support vectors": (table_file(TABLE), "age", Polynomial(), {"epsilon": 99}),
    "three rows": (Source("t.csv", b"a,b,y\n0,1,-1\n1,1,1\n1,0,-1\n"), "y", Polynomial(), {}),
    "wide and sparse": (Source("wide", wide_sparse_text(rows=70).encode()), None, Polynomial(2, 1.0), {}),
}


@pytest.fixture
def draw(ann, monkeypatch):
    return drawer(ann, monkeypatch)


def faults_in_all_views(draw, without=("curves",), **params):
    found = []
    for page, views in VIEWS.items():
        for view in views:
            if view in without:
                continue
            app = draw(page, **params, **{page: view})
            assert len(app.markdown) + len(app.info) + len(app.error) > 1, (page, view)
            found += [(page, view, error.value) for error in app.error]
            texts = " ".join(element.value for element in [*app.markdown, *app.caption, *app.warning])
            found += [(page, view, word) for word in re.findall(r"\b(?:nan|inf|None)\b|\x1f", texts)]
            found += [(page, view, word) for word in unexplained(app)]
    return found


def unexplained(app):
    """Technical words with no tooltip. The sidebar's captions are themselves explanations."""
    for element in [*app.main.markdown, *app.main.caption]:
        ours = re.sub(r"(`+) .*? \1|\\", "", element.value)
        yield from (word for word in meanings_in([ours]) if text.plain(MEANINGS[word]) not in element.help)


def run_of(runs, kind):
    file, target, kernel, settings = KINDS[kind]
    run = runs.from_files([file], {"target": target})
    run = run if kernel.is_learned else polynomial(runs, run)
    return trained(
        runs, run, replace(run.recipe, kernel=kernel, settings=run.recipe.settings.changed(**settings))
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_view_of_a_trained_model_draws(kind, ann, draw):
    run = run_of(ann, kind)
    sweeping = start_sweep(ann, run, {"nu" if kind == "one-class" else "cost": [0.2, 0.7]})
    sweeping.job().result()
    other = sweeping.open_cell(0)
    without = ["stability"] if run.model.kernel.is_learned else ["curves"]
    without += {"one-class": ["groups"], "wide and sparse": ["best"]}.get(kind, [])
    faults = faults_in_all_views(draw, without, run=run.id, sweep=sweeping.record.id, other=other.id)
    too_few = ("interactions", "stability", text.plain("There are 3 rows, and this test needs 20; add rows."))
    assert faults == [too_few] * (kind == "three rows")
    if kind == "three rows":
        page = draw("train", run=run.id).main
        said = [each.value for each in (*page.markdown, *page.caption, *page.info, *page.error)]
        assert any("3 rows are too few" in sentence for sentence in said)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("three classes, no pair terms", ["svm.model"]),
        ("regression, rbf", ["svm.model", "svm.range", "rows.txt"]),
        ("wide and sparse", ["svm.model"]),
    ],
)
def test_every_view_of_an_imported_model_draws(kind, names, ann, draw):
    run = run_of(ann, kind)
    files = libsvm_files(run.model, run.data)
    imported = ann.from_files([Source(name, files[name]) for name in names])
    without = ["curves", *([] if "rows.txt" in names else ["groups", "best"])]
    assert faults_in_all_views(draw, without, run=imported.id, other=imported.id) == []


@pytest.mark.parametrize("rows", [GAPPY, None], ids=["with rows", "alone"])
def test_every_view_of_a_pipeline_draws(rows, ann, draw):
    encoder = OneHotEncoder(drop="first", handle_unknown="ignore")
    steps = make_column_transformer((encoder, ["colour"]), (SimpleImputer(), ["size", "age"]))
    pipeline = make_pipeline(steps, RobustScaler(), SVC(kernel="poly")).fit(GAPPY.drop(columns="y"), TABLE.y)
    run = store_run(ann.services.store, from_sklearn(pipeline), rows, ann.owner)
    without = ["curves", *(["groups", "best"] if rows is None else [])]
    assert faults_in_all_views(draw, without, run=run.id, other=run.id) == []


def test_pages_without_a_model_say_what_to_do(ann, draw):
    untrained = ann.from_files([table_file(TABLE)])
    for page in list(VIEWS)[1:]:
        assert "Upload a file" in draw(page).info[0].value
        assert "Train" in [button.label for button in draw(page, run=untrained.id).button]


@pytest.mark.parametrize(
    ("page", "view"),
    [("weights", "terms"), ("interactions", "pair"), ("interactions", "stability"), ("explore", "persists")],
)
def test_a_table_shows_both_factors_of_a_pair_with_long_names(page, view, ann, draw):
    names = {name: f"{name} (as measured on the first visit)" for name in ("size", "age")}
    file = table_file(TABLE[["size", "age", "y"]].rename(columns=names))
    run = polynomial(ann, ann.from_files([file], {"target": "y"}))
    run = trained(ann, run, run.recipe)
    sweeping = start_sweep(ann, run, {"cost": [0.5, 0.7]})
    sweeping.job().result()
    table = draw(page, run=run.id, sweep=sweeping.record.id, **{page: view}).dataframe[0].value
    assert table.set_index("term")["term in full"]["size… × age…"] == " × ".join(names.values())


def test_a_browser_that_missed_the_first_values_falls_back_on_the_same_ones(ann, draw):
    run = run_of(ann, "three classes, no pair terms")
    app = draw("weights", run=run.id, classes="1-2", weights="terms", search="age")
    assert [(box.value, box.proto.default) for box in app.sidebar.number_input] == [(3, 3), (0, 0), (1, 1)]
    assert all(box.index == box.proto.default for box in app.selectbox) and len(app.selectbox) > 2
    assert [box.proto.default for box in app.main.text_input] == ["age"]


def test_a_linear_model_opens_on_bars(ann, draw):
    charts = draw("weights", run=run_of(ann, "linear on one feature").id).get("plotly_chart")
    assert "Largest terms by weight" in charts[0].proto.spec


def test_a_degree_beyond_the_automatic_cut_is_no_damaged_link(ann, draw):
    app = draw("weights", run=run_of(ann, "regression, rbf").id, weights="terms", degree="29")
    assert not app.error
    assert "No term up to degree" in app.info[0].value


def test_with_many_classes_each_page_says_which_two_it_speaks_of(ann, draw):
    stars = (TABLE["size"].rank() // 17).astype(int)
    run = trained(ann, ann.from_files([table_file(TABLE[["size", "age"]].assign(stars=stars))]))
    assert any("as a number" in button.label for button in draw("data", run=run.id).button)

    app = draw("explain", run=run.id, row=str(stars.argmax() + 1))
    answer = next(element.value for element in app.markdown if "predicts" in element.value)
    assert re.findall(r"stars = (\d)", answer) == ["4", "3"]


def test_a_partial_sweep_says_so_wherever_it_is_summed_up(ann, draw):
    run = trained(ann, ann.from_files([table_file(TABLE)], {"target": "y"}))
    whole = start_sweep(ann, run, {"cost": [1e-4, 1, 10]})
    whole.job().result()
    partial = start_sweep(ann, run, whole.record.grid)
    for number in (0, 1):
        ann.services.sweeps.save_cell(partial.record.id, number, whole.so_far().cells[number])
    partial.set_cancelled(True)
    link, said = {"run": run.id, "sweep": partial.record.id}, "1 of the 3 models were never tried"
    assert said in run_files.report_of(OpenRun(ann, run, link)).decode()
    for view in ("paths", "persists", "grid"):
        app = draw("explore", **link, explore=view)
        assert any(said in each.value for each in app.markdown)
    assert app.selectbox("link-cell").value == "1"  # the better of the two
    assert re.fullmatch(r"Earlier sweep: C 0.0001 to 10, .*\d\d:\d\d.*", app.button(whole.record.id).label)
