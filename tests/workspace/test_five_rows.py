"""The five-row rule, checked with pandas on all that a publication stores and on the files made of it.

A link's pages have nothing else to show (test_what_is_sent.py). The views come from the catalog, so a new
one is checked as soon as it is listed.
"""

import base64
import gzip
import io
import json
import re
import zipfile
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

from kwcore.export.publication.files import results_report, results_workbook
from kwcore.export.publication.publishing import publication_of
from kwcore.export.publication.screening import NOT_WORKED_OUT
from kwcore.export.slides.deck import slides_of
from kwcore.export.workbook import workbook_of
from kwcore.views.catalog import published_views
from kwcore.views.interactions.stability import term_stability
from kwcore.views.parts.section import Download, Plot, Table, Waiting
from kwcore.workspace import next_links
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.sharing import PAGES_OF_RESULTS
from tests.export.slides import shown_text
from tests.workspace.steps import polynomial, table_file, trained

ROWS = 240
RARE_NAMES = re.compile(r"(?<![\w+/])(Legal|Atoll|founder|zq[a-z]{2})(?![\w+/=])")
WORDS = re.findall(
    r"\w+", "apple brook cedar dune ember fjord grove heath isle jade kelp loam moss nook opal"
)
# No count, weight or mean comes near these.
LONE_SALARY, LONE_HOURS = 187_000, 7_700_000


def staff():
    """One person is in Legal and earns most, one works the longest hours, and one has no age."""
    random = np.random.default_rng(3)
    table = pd.DataFrame(
        {
            "team": ["Legal", *random.choice(["Sales", "Plant", "Design"], ROWS - 1)],
            "site": [*random.choice(["North", "South"], ROWS - 2), "Atoll", "Atoll"],
            "age": random.integers(20, 60, ROWS).astype(float),
            "seconds": random.integers(4_000_000, 6_000_000, ROWS),
        }
    )
    slope = np.where(table.site == "North", 900, 100)
    salary = (
        60_000 + slope * (table.age - 20) + 15_000 * (table.team == "Design") + random.normal(0, 6000, ROWS)
    )
    table["salary"] = salary.round().astype(int)
    table.loc[0, "salary"], table.loc[1, "seconds"], table.loc[2, "age"] = LONE_SALARY, LONE_HOURS, np.nan
    return table


def grades():
    """The first class has three rows. The person in Legal has none, so the model never sees that row."""
    table = staff()
    grade = pd.qcut(table.salary, 3, ["junior", "middle", "senior"]).astype(str)
    return table.drop(columns="salary").assign(
        grade=grade.mask(table.index.isin([4, 5, 6]), "founder").mask(table.index == 0)
    )


def remarks():
    """Two rows share each rare word, and common words meet in a few rows each."""
    random = np.random.default_rng(4)
    is_good = random.random(ROWS) < 0.5
    said = [
        f"{'fine' if good else 'poor'} {' '.join(random.choice(WORDS, 3, replace=False))} "
        f"zq{chr(97 + row // 2 % 26)}{chr(97 + row // 52)}"
        for row, good in enumerate(is_good)
    ]
    return pd.DataFrame(
        {"remark": said, "mood": np.where(is_good ^ (random.random(ROWS) < 0.15), "glad", "sad")}
    )


def by_default(runs, run):
    return run


CASES = {
    "regression": (
        staff,
        polynomial,
        {"lines": "levels", "first": "0", "second": "3"},
    ),
    "additive regression": (staff, by_default, {}),
    "classes": (grades, polynomial, {"classes": "0-1"}),
    "additive classes": (grades, by_default, {"classes": "0-3", "goal": "0"}),
    "text": (remarks, polynomial, {}),
}


@pytest.fixture(scope="module", params=CASES)
def case(request, services):
    make, choose_kernel, choices = CASES[request.param]
    table, runs = make(), Runs(services, "owner")
    options = {
        "undo": "all",
        "target": table.columns[-1],
        "types": {"remark": "text"} if "remark" in table else {},
    }
    run = runs.from_files([table_file(table)], options)
    run = trained(runs, choose_kernel(runs, run))
    opened = OpenRun(runs, run, next_links.new_link(run) | choices)
    if request.param == "regression":
        term_stability(opened).result()  # it is published once it is known
    return table, opened, publication_of(opened)


def leaves(part):
    """The sentences, charts and tables in a part, however they are nested."""
    if isinstance(part, Waiting):
        part.job.result()
    elif isinstance(part, str | Plot | Table | Download):
        yield part
    elif hasattr(part, "__iter__"):
        for each in part:
            yield from leaves(each)
    elif is_dataclass(part):
        yield from leaves([getattr(part, field.name) for field in fields(part)])


def numbers_in(value):
    """Each list of numbers in a figure's JSON. Those in text count too."""
    if isinstance(value, dict) and "bdata" in value:
        yield np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).astype(float)
    elif isinstance(value, list) and all(isinstance(each, int | float | None) for each in value):
        yield np.array(value, float)
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(each)
    elif isinstance(value, str | int | float):
        yield np.array(
            re.findall(r"\d+\.?\d*(?:e[+-]\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", str(value))), float
        )


def sheets_of(book):
    return pd.read_excel(io.BytesIO(book), None, engine="openpyxl")


class Delivered:
    def __init__(self, parts, books=()):
        self.tables, self.records = [], []
        for part in leaves(parts):
            match part:
                case Plot(chart):
                    self.tables.append(chart.table)
                    self.records.append(json.loads(chart.figure.to_json()) | {"title": chart.title})
                    self.records[-1]["layout"].pop("template", None)
                case Table(frame):
                    self.tables.append(frame)
                case Download(make):
                    self.tables.append(make())
                case _:
                    self.records.append(part)
        self.tables += [sheet for book in books for sheet in sheets_of(book).values()]
        for name, own in (column for each in self.tables for column in each.items()):
            self.records.append([str(name), own.tolist() if own.dtype.kind in "if" else str(own.tolist())])
        self.numbers = list(numbers_in(self.records))

    def leaks(self, table):
        """What is given away of `table`, by the kind of leak."""
        found = {
            "names": set(RARE_NAMES.findall(str(self.records))),
            "extremes": self.extremes(table),
            "targets": self.targets(table),
            "counts": [each for each in self.tables if "rows" in each and each.rows.between(1, 4).any()],
            "remainders": self.remainders(table),
            "terms": set(rare_terms(self.terms(), table)),
        }
        return {kind: leaked for kind, leaked in found.items() if len(leaked)}

    def extremes(self, table):
        """Figures near a lone extreme, however they were rounded."""
        every = np.abs(np.concatenate(self.numbers))
        lone = [value for name, value in (("salary", LONE_SALARY), ("seconds", LONE_HOURS)) if name in table]
        return [value for value in lone if np.isclose(every, value, rtol=0.08).any()]

    def targets(self, table):
        """Lists that hold the salaries of many rows, to the nearest ten."""
        salaries = table.get("salary", pd.Series([], dtype=int)).to_numpy().round(-1)
        return [own for own in self.numbers if np.isin(salaries, own.round(-1)).sum() > ROWS / 4]

    def remainders(self, table):
        """Columns whose lines leave out only a few rows, so that the overall mean tells theirs."""
        curves = [each for each in self.tables if {"column", "rows"} <= set(each.columns)]
        counted = [each.groupby("column").rows.sum() for each in curves]
        totals = [ROWS, *(table.grade.value_counts().nlargest(2).agg(["sum"]) if "grade" in table else ())]
        return [own for own in counted for total in totals if (total - own).between(1, 4).any()]

    def terms(self):
        for each in self.tables:
            yield from each.term.dropna() if "term" in each else ()
            if each.columns[0] in ("(feature)", "(column)"):
                cells = each.set_index(each.columns[0]).stack().dropna()
                yield from (f"{one} × {other}" for one, other in cells.index if other[0] != "(")


def rare_terms(terms, table):
    """Those whose levels and words meet, or fail to meet, in only a few rows."""
    held = (
        pd.get_dummies(table.filter(["team", "site"]), prefix_sep="=")
        if "team" in table
        else table.remark.str.get_dummies(" ")
    )
    rows_of = {name: own.to_numpy(int) for name, own in held.items()}
    for term in set(terms):
        factors = {name.rstrip("²³").removeprefix("remark:") for name in term.split(" × ")} & rows_of.keys()
        cells = np.bincount(sum((rows_of[name] << k for k, name in enumerate(factors)), np.zeros(ROWS, int)))
        if ((cells > 0) & (cells < 5)).any():
            yield term


def test_nothing_of_fewer_than_five_rows_is_published(case):
    table, opened, publication = case
    books = [results_workbook(publication), workbook_of(opened)]
    parts = [block.parts for block in publication.blocks]
    assert Delivered([parts, publication.sheets], books).leaks(table) == {}
    report = results_report(publication).decode().replace(get_plotlyjs(), "")
    for text in (report, gzip.decompress(publication.to_bytes()).decode()):
        assert not RARE_NAMES.search(text)
        assert opened.run.id not in text


def test_slides_hold_no_rare_name_and_no_lone_figure(case):
    table, opened, _ = case
    slides = slides_of(opened)
    with zipfile.ZipFile(io.BytesIO(slides)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert not any(RARE_NAMES.search(own.decode()) for name, own in files.items() if name.endswith(".xml"))
    books = [own for name, own in files.items() if name.endswith(".xlsx")]
    assert books and Delivered(shown_text(slides), books).leaks(table) == {}


def test_the_same_search_finds_the_leaks_in_the_owners_pages(case):
    table, opened, _ = case
    views = [each.view(opened) for page in PAGES_OF_RESULTS for each in published_views(page, opened)]
    expected = {
        "salary": {"names", "extremes", "targets", "counts"},
        "grade": {"names", "counts"},
        "mood": {"names", "terms"},
    }
    assert Delivered(views).leaks(table).keys() >= expected[table.columns[-1]]


def test_the_results_are_still_there(case):
    _, _, publication = case
    parts = list(leaves([block.parts for block in publication.blocks]))
    assert NOT_WORKED_OUT not in [part for part in parts if isinstance(part, str)]
    assert {"heatmap", "terms"} <= {part.key for part in parts if isinstance(part, Plot)}
    assert {"weights", "interactions", "train"} <= set(publication.pages)
    assert {"Terms", "Pairs", "Scores"} <= sheets_of(results_workbook(publication)).keys()
