import html
import io
import re
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx.util import Pt

from kwcore.export.publication.files import results_report
from kwcore.export.publication.publishing import publication_of
from kwcore.export.publication.screening import NOT_WORKED_OUT, Screen
from kwcore.export.slides import text
from kwcore.export.slides.charts import _number_format
from kwcore.export.slides.deck import slides_of
from kwcore.formats.source import Source
from kwcore.views.charts.agreement import confusion_matrix
from kwcore.views.parts.section import Finding, Plot
from kwcore.views.parts.wording import mark, unmarked
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from tests.export.slides import charts_on, shown_text, slides_in
from tests.workspace.steps import table_file, trained

ROWS = 400
PLANS = ["=1+1", "http://a.example", "<r>{0} & %s</r>"]
HOURS = "直近十二か月の平均残業時間 <b>\x07"
JARGON = re.compile(r"\b(kernel|AUC|gamma|RBF|SVM|folds?|support vectors?)\b|R²", re.IGNORECASE)
MODEL = b"""svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 6
rho 0
label 1 -1
nr_sv 3 3
SV
1 1:1 2:0.1
1 1:0.9 2:0.5
1 1:0.7 2:-0.4
-1 1:-1 2:0.2
-1 1:-0.8 2:-0.3
-1 1:-0.6 2:0.6
"""


def customers():
    """The smallest team but one pays most, and is hidden to cover for the one person in Legal."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "team": ["Legal", *random.choice(["Sales", "Plant", "Design"], ROWS - 1, p=[0.4, 0.4, 0.2])],
            "plan": random.choice(PLANS, ROWS),
            HOURS: random.uniform(0, 40, ROWS).round(1),
        }
    )
    spend = 900 * (table.team == "Design") + 400 * (table.plan == PLANS[0]) + 10 * table[HOURS]
    return table.assign(spend=(1000 + spend + random.normal(0, 60, ROWS)).round())


def opened_on(services, file, options):
    runs = Runs(services, "owner")
    run = runs.from_files([file], options)
    run = run if run.imported else trained(runs, run)
    return OpenRun(runs, run, next_links.new_link(run))


@pytest.fixture(scope="module")
def opened(services):
    return opened_on(services, table_file(customers()), {"target": "spend", "undo": "all"})


@pytest.fixture(scope="module")
def deck(opened):
    return slides_of(opened)


@pytest.fixture(scope="module")
def publication(opened):
    return publication_of(opened)


def bars_of(chart):
    plot = chart.plots[0]
    return dict(zip((label.split(" (")[0] for label in plot.categories), plot.series[0].values, strict=True))


def test_titles_state_the_findings_and_technical_words_stay_in_the_notes(deck):
    slides = slides_in(deck)
    titles = [slide.shapes.title.text for slide in slides]
    assert len(slides) == 5 and titles[0].startswith("team matters most") and "=1+1" in titles[2]
    assert not JARGON.search("\n".join(shown_text(deck)))
    assert "R²" in slides[0].notes_slide.notes_text_frame.text


def test_charts_are_native_and_show_what_was_planted(deck):
    plans, hours = charts_on(slides_in(deck)[2])
    levels = bars_of(plans)
    assert levels.pop(PLANS[0]) - max(levels.values()) == pytest.approx(400, abs=30)
    sheet = pd.read_excel(io.BytesIO(hours.part.chart_workbook.xlsx_part.blob), engine="openpyxl")
    drawn = list(hours.plots[0].series[0].values)
    places, values = sheet.iloc[: len(drawn), :2].to_numpy(float).T
    assert values == pytest.approx(drawn) and np.polyfit(places, values, 1)[0] == pytest.approx(10, abs=1)


def test_users_text_stays_text_in_a_chart_and_its_workbook(deck):
    chart = charts_on(slides_in(deck)[2])[0]
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Sheet1"]
    labels = sheet["A"][1:]
    assert [cell.value for cell in labels] == list(chart.plots[0].categories)
    assert {cell.data_type for cell in labels} == {"s"} and not any(cell.hyperlink for cell in labels)
    assert [cell.value for cell in sheet["B"][1:]] == list(chart.plots[0].series[0].values)
    assert {label[:4] for label in bars_of(chart)} == {plan[:4] for plan in PLANS}


def test_no_two_boxes_overlap_and_none_leaves_its_slide(deck):
    for slide in slides_in(deck):
        shapes = [shape for shape in slide.shapes if shape.has_chart or shape.text_frame.text]
        boxes = [np.array([[s.left, s.top], [s.left + s.width, s.top + s.height]]) for s in shapes]
        assert all((box[0] >= 0).all() and (box[1] <= [Pt(960), Pt(540)]).all() for box in boxes)
        assert not any((a[0] < b[1]).all() and (b[0] < a[1]).all() for a, b in combinations(boxes, 2))
        assert len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes)


def test_text_that_is_too_long_gets_smaller_type_then_shorter_names_and_is_cut_last():
    def fitted(*sentences):
        return text._fitted(list(sentences), text.Box(0, 0, 300, 60), text.Type((20, 12)))

    assert fitted("It rises.") == (20, ["It rises."])
    assert fitted("It rises. " * 10) == (12, ["It rises. " * 10])
    assert unmarked(fitted(f"{mark('残' * 200)} rises.")[1][0]).endswith("残 rises.")
    (cut,) = fitted("残" * 200, "More.")[1]
    assert cut.endswith("…") and len(cut) <= 4 * 300 / 12


@pytest.mark.parametrize(
    ("unit", "step", "code"),
    [(None, 0.05, "#,##0%"), (None, 0.001, "#,##0.0%"), ("$", 100, '"$"#,##0'), ("%", 0.1, '#,##0.0"%"')],
)
def test_a_unit_is_text_in_a_number_format(unit, step, code):
    assert _number_format(unit, step) == code


def test_a_top_finding_whose_level_is_hidden_still_names_its_column(deck, publication):
    slide = slides_in(deck)[1]
    assert slide.shapes.title.text == "spend depends on team"
    # Only the two hidden levels together, which the total would tell anyway.
    table, bars = customers(), bars_of(charts_on(slide)[0])
    assert bars.keys() == {"Design + rare", "Plant", "Sales"}
    assert bars["Design + rare"] == pytest.approx(
        table.spend[table.team.isin(["Design", "Legal"])].mean(), abs=60
    )
    assert "by team" in slides_in(deck)[3].shapes.title.text
    parts = (part for block in publication.shown("weights", "heatmap") for part in block.parts)
    first = next(part for part in parts if isinstance(part, Finding))
    assert unmarked(first).startswith("spend depends on team") and not re.search(r"\d|Design", first)
    assert first.detail[0].chart.title == "spend depends on team"


def test_the_report_opens_with_the_titles_of_the_slides(deck, publication):
    body = results_report(publication).decode().rpartition("</head>")[2]
    headlines = [re.sub("</?code>", "", each) for each in re.findall("<h3>(.*?)</h3>", body.split("<h2>")[1])]
    titles = [slide.shapes.title.text for slide in slides_in(deck)]
    assert [html.unescape(each)[:20] for each in headlines] == [title[:20] for title in titles]


@pytest.mark.parametrize(("misses", "figures"), [(20, ["378", "22"]), (1, [])])
def test_a_confusion_matrix_that_is_held_back_leaves_its_totals_unless_those_are_thin(
    opened, misses, figures
):
    counts = np.array([[300, 2], [misses, 98 - misses]])
    parts = Screen.of(opened)(confusion_matrix(counts, ["no", "yes"], None, "matrix"))
    assert not any(isinstance(part, Plot) for part in parts) and any("actual" in part for part in parts)
    assert re.findall(r"\d+", " ".join(parts)) == figures


def test_noise_and_a_model_without_data_get_three_plain_slides(services):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(80, 3)).round(2), columns=["a", "b", "y"])
    for file, options in ((table_file(noise), {"target": "y"}), (Source("old.model", MODEL), {})):
        deck = slides_of(opened_on(services, file, options))
        said = "\n".join(shown_text(deck))
        assert len(slides_in(deck)) == 3 and not JARGON.search(said)
        assert NOT_WORKED_OUT not in said and "matters most" not in said
