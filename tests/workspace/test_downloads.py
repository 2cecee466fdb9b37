import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import kwcore
from kwcore.export.formula_file import calculator_of, formula_file, formula_of
from kwcore.export.workbook import workbook_of
from kwcore.views.shared.predictions import calibrated_model
from kwcore.views.shared.scores import run_scores
from kwcore.workspace.open_run import OpenRun
from tests.databases import run_sqlite
from tests.export.spreadsheets import sheets_of
from tests.workspace.steps import polynomial, table_file, trained


def test_the_workbook_holds_the_results_and_no_rows(ann):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["=1+1", "b"])
    table = table.assign(y=np.where(table.prod(axis=1) > 0, "high", "low"))
    run = trained(ann, polynomial(ann, ann.from_files([table_file(table)])))
    opened, weights = OpenRun(ann, run, {}), kwcore.expand(run.model)
    book = openpyxl.load_workbook(io.BytesIO(workbook_of(opened)))
    summary, terms, pairs, scores = (list(sheet.values) for sheet in book)

    assert dict(summary)["A positive number pushes"] == "toward low"
    expected = {"(intercept)": weights.intercept} | dict(weights.top()[["term", "weight"]].to_numpy())
    assert {row[0]: row[2] for row in terms[1:]} == pytest.approx(expected, rel=1e-15)
    np.testing.assert_allclose([row[1:3] for row in pairs[1:]], weights.pair_matrix(), rtol=1e-15)
    assert [each.rules[0].type for each in book["Pairs"].conditional_formatting] == ["colorScale"]
    accuracy = run_scores(opened).result().metrics["This model"]["accuracy"]
    assert {row[:2]: row[2:] for row in scores}["This model", "Accuracy"] == pytest.approx(tuple(accuracy))
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert not any(cell.data_type == "f" for cell in cells)
    assert not {cell.value for cell in cells} & set(table.b)


def test_a_downloaded_formula_reads_the_uploaded_file_and_gives_chances(ann, tmp_path):
    pay = np.random.default_rng(0).uniform(1e3, 9e4, 40)
    file = table_file(
        pd.DataFrame({"pay": [f"{each:,.2f}" for each in pay], "y": np.where(pay > 4e4, "a", "b")})
    )
    (tmp_path / file.name).write_bytes(file.content)
    opened = OpenRun(ann, trained(ann, polynomial(ann, ann.from_files([file]))), {})
    scored = run_sqlite(
        formula_file(opened, formula_of(opened, None).result(), "sqlite"), tmp_path / file.name
    )
    assert scored.prediction.tolist() == opened.model.predict(opened.data).tolist()
    np.testing.assert_allclose(scored["chance: b"], calibrated_model(opened).probabilities(opened.data)["b"])


def test_a_runs_calculator_has_its_chances_and_its_score(ann):
    pay = np.random.default_rng(0).uniform(1e3, 9e4, 60)
    file = table_file(
        pd.DataFrame({"pay": pay, "y": np.where(pay + 9e3 * np.sin(pay) > 6e4, "rare", "usual")})
    )
    sheets = sheets_of(calculator_of(OpenRun(ann, trained(ann, ann.from_files([file])), {})))
    assert "Chance of rare" in sheets["Calculator"][3] and "Scorecard" in sheets
    assert any("on held-out rows" in str(line) or "has not seen" in str(line) for line in sheets["About"])
