"""LibreOffice works the calculator out from its formulas alone, and gets the model's answers."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import kwcore
from kwcore import RBF, Additive, InputError, Linear, Polynomial
from kwcore.export.calculator.book import calculator_file
from kwcore.views.parts.digits import percent
from tests.export.spreadsheets import pasted, recalculated, results_of, sheets_of, typed

rng = np.random.default_rng(0)
LEVELS = ["=1+1", 'a "b"', "a*", "ab", "1-5", "<r>x</r>", "気温"]
TABLE = pd.DataFrame(
    {
        "id": [f"case {number}" for number in range(400)],
        "water": rng.uniform(100, 250, 400),
        "cement": rng.uniform(150, 500, 400),
        '=SUM(A1) "*"': rng.choice(LEVELS, 400),
        "plan": rng.choice(["basic", "plus"], 400),
    }
)
ODD = TABLE.columns[3]
SIGNAL = (
    np.sin(TABLE.water / 30) * np.where(TABLE.plan == "plus", 2, -0.5)
    - 2 * TABLE.water / TABLE.cement
    + TABLE[ODD].map(dict(zip(LEVELS, np.linspace(-1, 1, 7), strict=True)))
    + rng.normal(0, 0.4, 400)
)
TABLE = TABLE.mask((rng.random(TABLE.shape) < 0.04) & (TABLE.columns != "id"))
ROWS = TABLE[:200]
STEPS = [{"step": "ratio", "of": ["water", "cement"]}]
FAULTS = [
    ({"plan": "gold"}, "plan is not a known level"),
    ({ODD: "a?"}, f"{ODD} is not a known level"),
    ({"water": "12 kg"}, "water is text, not a number"),
    ({"cement": 9000.0}, "cement is outside the range that the model has seen (and 1 more)"),
    ({"plan": None}, "plan is empty"),
    ({"plan": " PLUS"}, "OK"),
]
WHOLE = TABLE.dropna()[:1]
FAULTY = pd.concat([WHOLE.assign(**change) for change, _ in FAULTS])
FUNCTIONS_OF_2016 = (
    "AND CHAR CHOOSE COLUMN COUNTA COUNTIF EXACT EXP FIXED IF IFERROR INDEX INT ISERROR ISNUMBER LN LOG "
    "LOWER MATCH MAX MIN MOD NA OR ROUND ROUNDUP ROW SIGN SQRT SUBSTITUTE SUM SUMPRODUCT TRIM"
)


def trained(target, kernel):
    return kwcore.train(kwcore.read_data(TABLE.assign(y=target), "y", steps=STEPS), kernel).validated


@pytest.fixture(scope="module")
def models():
    return {
        "number": trained(50 + 10 * SIGNAL, Additive()),
        "card": trained(np.where(SIGNAL.rank() > 280, "bad", "good"), Additive(degree=1)),
        "three": trained(pd.qcut(SIGNAL, 3, labels=list("abc")).astype(str), Linear()),
    }


@pytest.fixture(scope="module")
def files(models):
    return {
        name: calculator_file(model, rows=6 if name == "three" else 200) for name, model in models.items()
    }


def in_the_form(content, row):
    names = [line[1] for line in sheets_of(content)["Calculator"]]
    return typed(content, "Calculator", {(names.index(name), 2): row[name] for name in TABLE.columns[1:]})


@pytest.fixture(scope="module")
def books(tmp_path_factory, models, files):
    small = calculator_file(models["number"], rows=len(FAULTS))
    scale = {(3, 2): 100, (4, 2): 1, (5, 2): 3}
    workbooks = {
        "number": in_the_form(pasted(files["number"], ROWS[ROWS.columns[::-1]]), WHOLE.iloc[0]),
        "card": pasted(files["card"], ROWS),
        "coarse card": typed(calculator_file(models["card"], rows=1), "Scorecard", scale),
        "three": pasted(files["three"], ROWS[:6]),
        "faulty": in_the_form(pasted(small, FAULTY), FAULTY.iloc[0]),
        "renamed": pasted(small, WHOLE.rename(columns={"water": "H2O"})),
    }
    return recalculated(tmp_path_factory.mktemp("books"), workbooks)


def test_200_rows_in_any_order_of_columns_get_the_models_prediction_and_range(models, books):
    model, (results, _) = models["number"], results_of(books["number"], 200)
    assert (
        model.decision().has_pairs
        and "water / cement" in model.schema.inputs
        and ROWS.isna().sum().sum() > 20
    )
    np.testing.assert_allclose(results.Prediction.astype(float), model.predict(ROWS), rtol=0, atol=1e-6)
    np.testing.assert_allclose(results.iloc[:, 1:3].astype(float), model.ranges(ROWS), rtol=0, atol=1e-6)
    assert ((results.Check == "OK") == ROWS.notna().all(axis=1)).all()


def test_what_a_column_adds_is_its_shapley_value(models, books):
    model, (_, added) = models["number"], results_of(books["number"], 5)
    for row in range(5):
        expected = kwcore.shapley(model, ROWS.iloc[[row]], TABLE).values
        np.testing.assert_allclose(added.iloc[row].astype(float), expected[list(added)], atol=1e-6)


def test_the_form_adds_up_to_the_prediction(models, books):
    form = books["number"]["Calculator"]
    prediction, typical = form[4][1], form[4][4]
    assert prediction == pytest.approx(models["number"].predict(WHOLE)[0], abs=1e-6)
    assert typical + sum(line[4] or 0 for line in form[8:]) == pytest.approx(prediction)


def test_classes_get_their_chance_and_their_closest_rival(models, books):
    results, factors = results_of(books["card"], 200)
    chances = models["card"].probabilities(ROWS).bad
    assert results.Prediction.tolist() == models["card"].predict(ROWS).tolist()
    np.testing.assert_allclose(results["Chance of bad"].astype(float), chances, atol=1e-6)
    typical = chances / (1 - chances) / factors.astype(float).prod(axis=1)
    np.testing.assert_allclose(typical, typical[0], rtol=1e-6)
    results, pushes = results_of(books["three"], 6)
    for row, (winner, rival) in enumerate(zip(results.Prediction, results["Closest rival"], strict=True)):
        margins = {
            other: models["three"].decision_values(TABLE, (other, winner)) for other in set("abc") - {winner}
        }
        assert rival == min(margins, key=lambda other: margins[other][row])
        assert pushes.iloc[row].sum() == pytest.approx(margins[rival][row] - margins[rival].mean())


def test_what_is_wrong_is_named_and_gets_no_result(models, books):
    results, _ = results_of(books["faulty"], len(FAULTS))
    assert results.Check.tolist() == [check for _, check in FAULTS]
    assert results.Prediction[:3].tolist() == [""] * 3
    np.testing.assert_allclose(results.Prediction[3:].astype(float), models["number"].predict(FAULTY[3:]))
    form = books["faulty"]["Calculator"]
    assert form[4][1] == "–" and FAULTS[0][1] in form[5][1]
    renamed, _ = results_of(books["renamed"], 2)
    assert renamed.Prediction.tolist() == ["", ""] and renamed.Check[0].startswith("water must stand")
    assert renamed.Check[1] == ""


def points_by_hand(card, rows):
    """Reads the scorecard as a clerk would."""
    total = np.full(len(rows), float(card[14][3]))
    for _, name, label, points, *_ in card[15:]:
        if name:
            values = rows[name]
        if label == "(empty)" or values.dtype != float:
            total += points * (values.isna() if label == "(empty)" else values == label)
            continue
        ends = [float(each.replace(",", "")) for each in re.findall(r"[\d.,]+", label)]
        ends = [-np.inf, *ends] if label.startswith(("under", "any")) else ends
        total += points * values.between(*[*ends, np.inf][:2], inclusive="left")
    return np.asarray(total)


def test_the_scorecard_gives_the_models_odds_at_the_cost_that_it_states(models, books):
    card, rows = books["card"]["Scorecard"], TABLE.assign(**{"water / cement": TABLE.water / TABLE.cement})
    points = points_by_hand(card, rows)
    assert results_of(books["card"], 200)[0]["Scorecard points"].tolist() == points[:200].tolist()
    odds = 50 * 2 ** ((points - 600) / 20)
    shifts = 100 * np.abs(odds / (1 + odds) - models["card"].probabilities(TABLE).good)
    same = np.mean((points >= card[6][2]) == (models["card"].predict(TABLE) == "good"))
    assert same > 0.95 and shifts.mean() < 3
    assert f"{percent(same)} of" in card[9][1] and f"by {shifts.mean():.1f} percentage" in card[9][1]

    coarse = books["coarse card"]["Scorecard"]
    rounding = points_by_hand(coarse, rows) - (100 + 3 * np.log2(odds))
    assert np.sqrt(np.mean(rounding**2)) == pytest.approx(coarse[10][2], rel=0.5)
    assert coarse[11][2] > 3 * card[11][2]


def test_it_holds_no_row_no_macro_and_no_text_of_the_users_in_a_formula(files):
    assert "Scorecard" not in sheets_of(files["number"])
    for content in files.values():
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            assert all(name.endswith((".xml", ".rels")) for name in archive.namelist())
            xml = "".join(archive.read(name).decode() for name in archive.namelist())
        formulas = "\n".join(set(re.findall("<f>([^<]*)</f>", xml)))
        assert set(re.findall(r"([\w.]+)\(", formulas)) <= set(FUNCTIONS_OF_2016.split())
        assert "case 1" not in xml and "1+1" not in formulas and "basic" not in formulas
    numbers = {cell for sheet in sheets_of(files["number"]).values() for line in sheet for cell in line}
    assert (
        TABLE.water.round(9).isin([round(each, 9) for each in numbers if isinstance(each, float)]).mean()
        < 0.1
    )


def test_levels_are_drop_down_lists(models, tmp_path):
    kwcore.calculator(models["number"], tmp_path / "book.xlsx", rows=2)
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    for sheet in (book["Calculator"], book["Many rows"]):
        names = [each.formula1 for each in sheet.data_validations.dataValidation if each.type == "list"]
        places = [next(book.defined_names[name].destinations) for name in names]
        lists = [sorted(cell.value for (cell,) in book[title][cells]) for title, cells in places]
        assert sorted(lists) == [sorted(LEVELS), ["basic", "plus"]]


@pytest.mark.parametrize(("kernel", "reason"), [(RBF(), "without end"), (Polynomial(5), "holds 2,000")])
def test_what_does_not_fit_is_refused_with_the_nearest_model_that_does(tmp_path, kernel, reason):
    model = kwcore.train(kwcore.read_data(TABLE[:40].assign(y=SIGNAL), "y"), kernel)
    with pytest.raises(InputError, match=f"{reason}.*additive kernel"):
        kwcore.calculator(model, tmp_path / "book.xlsx")
    assert not list(tmp_path.glob("*.xlsx"))
