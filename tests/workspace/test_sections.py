import html
import re

import pandas as pd
from streamlit.testing.v1 import AppTest

from kwcore import expand
from kwcore.errors import InputError
from kwcore.export.report import report_html
from kwcore.jobs.job import Job
from kwcore.views.catalog import tabs
from kwcore.views.parts.section import Caution, Folded, Hint, Table, wait
from kwcore.views.weights.terms import largest_terms
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from tests.reference import mixed_table
from tests.workspace.steps import polynomial, table_file, trained


def test_a_section_that_waits_holds_up_only_itself():
    def page():
        from kwcore.jobs.job import Job
        from kwcore.views.parts.section import wait
        from pages.parts import sections, waiting

        def section(job):
            yield "before"
            yield (yield from wait(job, "Working", quietly=True))

        waiting.begin_page()
        sections.show(section(Job()), section(Job.finished("done")))

    app = AppTest.from_function(page, default_timeout=30).run()
    assert [each.value for each in app.markdown] == ["before", "before", "done"]
    assert "Working" in app.caption[0].value


def test_the_report_goes_on_after_a_section_that_is_refused():
    def section(job):
        yield (yield from wait(job, "Working"))

    refused = Job()
    refused.fail(InputError("Too few rows."))
    chapters = {"One": [Folded(section(refused)), section(Job.finished("<done>"))], "Empty": [None]}
    body = report_html("", "", chapters, Job.result).decode().rpartition("</head>")[2]
    said = [html.unescape(text) for text in re.findall(r"<p class[^>]*>(.*?)</p>", body)]
    assert said == ["The rest of this section is left out. Too few rows.", "<done>"]
    assert "Empty" not in body


def test_a_caution_in_the_report_is_never_folded_away():
    chapters = {"One": ["answer", Folded(["method", Caution("beware")])]}
    body = report_html("", "", chapters, Job.result).decode().rpartition("</head>")[2]
    assert re.findall("answer|beware|<details|method", body) == ["answer", "beware", "<details", "method"]


def test_the_report_folds_long_tables_and_asks_for_no_click():
    short, long = (
        Table(pd.DataFrame({name: range(rows)}), None) for name, rows in (("few", 3), ("many", 40))
    )
    chapters = {"One": [Hint("Click here"), short, long]}
    body = report_html("", "", chapters, Job.result).decode().rpartition("</head>")[2]
    assert re.findall("Click|few|many|</?details", body) == ["few", "<details", "many", "</details"]


def test_a_new_link_names_the_two_largest_classes_and_an_old_one_the_first_two(ann):
    stars = [1] * 10 + [2] * 25 + [3] * 15 + [10] * 30
    untrained = ann.from_files([table_file(mixed_table(rows=80).assign(y=stars))], {"target": "y"})
    additive = trained(ann, untrained)
    assert (
        tabs("weights", OpenRun(ann, additive, link := next_links.new_link(additive))).read(link) == "heatmap"
    )
    run = trained(ann, polynomial(ann, untrained))
    for link in (next_links.new_link(run), next_links.carried_over({}, untrained, run)):
        assert OpenRun(ann, run, link).classes == (2, 10)
        assert tabs("weights", OpenRun(ann, run, link)).read(link) == "overview"
    assert OpenRun(ann, run, next_links.carried_over({}, run, run)).classes == (1, 2)
    assert tabs("weights", OpenRun(ann, run, {"classes": "0-2"})).default == "heatmap"


def test_the_download_of_the_ranked_terms_holds_them_all(ann):
    run = trained(ann, ann.from_files([table_file(mixed_table(rows=80))], {"target": "y"}))
    *_, [[beside, _]] = largest_terms(OpenRun(ann, run, {}))
    assert sorted(beside.right.frame.term) == sorted(expand(run.model).top(99).term)
    assert len(beside.left.chart.table) == len(beside.left.chart.figure.data[0].x)
