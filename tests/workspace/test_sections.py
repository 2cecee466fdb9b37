import html
import re

from streamlit.testing.v1 import AppTest

from kwcore.errors import InputError
from kwcore.export.report import report_html
from kwcore.figures.section import Folded, wait
from kwcore.jobs.job import Job


def test_a_section_that_waits_holds_up_only_itself():
    def page():
        from kwcore.figures.section import wait
        from kwcore.jobs.job import Job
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
