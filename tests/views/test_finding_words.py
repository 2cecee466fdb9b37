"""Every direction, superlative and figure of a finding is held to the chart beside it."""

import re

import numpy as np
import pandas as pd
import pytest

from kwcore import read_data
from kwcore.analysis.findings.discovery import discover
from kwcore.analysis.findings.pairs import SLACK
from kwcore.analysis.validation.folds import Folding
from kwcore.views.charts.findings import column_chart, pair_chart
from kwcore.views.interactions.importance import ranking_bars, ranking_sentence
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.finding_words import Worded

LEVEL = "other things equal"
NUMBER = r"[−+-]?\d[\d,]*\.?\d*"


def random_table(seed, rows=700):
    """Curves of any shape, categories, gaps and a pair, on a scale that is far from 1."""
    random = np.random.default_rng(seed)
    table, y = pd.DataFrame(), random.normal(size=rows) / 2
    for name in ("a", "b", "c"):
        ranks = random.random(rows)
        heights = random.normal(size=random.integers(2, 6))
        y += np.interp(ranks, np.linspace(0, 1, len(heights)), heights)
        table[name] = [100 * ranks, np.exp(4 * ranks), (12 * ranks) // 1, ranks / 50 - 1][random.integers(4)]
    codes = random.integers(random.choice([2, 4, 9]), size=rows)
    table["kind"], y = np.array(list("pqrstuvwx"))[codes], y + random.normal(size=9)[codes]
    y += random.choice([-4, 4]) * (table.a.rank(pct=True) - 0.5) * (table.b.rank(pct=True) - random.random())
    table.loc[random.random(rows) < 0.1 * (seed % 2), "c"] = np.nan
    is_class = seed % 3 == 0
    table["y"] = np.where(y > y.median(), "yes", "no") if is_class else y * 10.0 ** random.integers(-2, 5)
    return discover(read_data(table, "y"), "classification" if is_class else "regression", Folding())


@pytest.fixture(scope="module", params=range(8))
def found(request):
    return random_table(request.param)


def numbers(text):
    return [float(each.replace(",", "").replace("−", "-")) for each in re.findall(NUMBER, text)]


def test_a_sentence_about_a_column_agrees_with_its_chart(found):
    for finding in (each for each in found.stated if not each.is_pair):
        worded = Worded(finding, found)
        chart = column_chart(worded, finding.lines).table.dropna(subset="value")
        title, figures = unmarked(worded.title), unmarked(worded.sentence).partition(": ")[2]
        levels = chart[LEVEL].to_numpy() * (100 if found.classes else 1)
        slack, stated = 0.06 * np.ptp(levels), numbers(figures)
        if way := re.search("rises|falls|steps up|steps down", title):
            rising = levels if way[0] in ("rises", "steps up") else -levels
            assert np.corrcoef(rising, np.arange(len(rising)))[0, 1] > 0.5, title
            if "ups and downs" not in figures:
                assert (np.maximum.accumulate(rising) - rising).max() <= 0.2 * np.ptp(levels), title
        if "each" in figures:
            step, amount = stated[:2]
            assert amount / step * np.ptp(chart.value) == pytest.approx(np.ptp(levels), rel=0.3)
        elif " goes from " in figures:
            drawn = np.interp(stated[2:4], chart.value, levels)
            assert stated[:2] == pytest.approx(drawn, abs=slack), figures
        if way := re.search("peaks|highest|dips|lowest", title):
            extreme = chart.value.iloc[levels.argmax() if way[0] in ("peaks", "highest") else levels.argmin()]
            assert is_named(
                extreme, title.partition(" is ")[2] if way[0] in ("peaks", "dips") else title.split(" is ")[2]
            )
            assert (stated[0] > stated[1]) == (way[0] in ("peaks", "highest"))
        if way := re.search(r"(higher|lower) where kind is (\w) than where it is (\w)", title):
            drawn = [levels[chart.value == level][0] for level in way.groups()[1:]]
            assert stated[:2] == pytest.approx(drawn, abs=slack)
            assert (drawn[0] > drawn[1]) == (way[1] == "higher")


def is_named(value, text):
    if isinstance(value, str):
        return value in re.findall(r"\b\w\b", text)
    spans = [
        (low, high) for low, high in (numbers(each) for each in re.findall(f"{NUMBER} to {NUMBER}", text))
    ]
    spans += [(-np.inf, numbers(each)[0]) for each in re.findall(f"{NUMBER} or less", text)]
    spans += [(numbers(each)[0], np.inf) for each in re.findall(f"{NUMBER} or more", text)]
    return any(low <= value <= high for low, high in spans) or np.isclose(numbers(text), value, 0.03).any()


def test_a_sentence_about_a_pair_agrees_with_its_chart(found):
    for finding in found.pairs:
        worded = Worded(finding, found)
        lower, upper = (np.array(trace.y) for trace in pair_chart(worded).figure.data)
        effects, title = (upper - lower) * (100 if found.classes else 1), unmarked(worded.title)
        one, other = numbers(" ".join(re.findall(r"(?:: it is|, and) (\S+)", unmarked(worded.sentence))))
        assert np.isclose(effects, one, rtol=0.06).any() and np.isclose(effects, other, rtol=0.06).any()
        if way := re.search("grows|shrinks", title):
            rising = np.abs(effects) * (1 if way[0] == "grows" else -1)
            assert np.diff(rising).min() >= -SLACK * np.ptp(rising) and rising[-1] > rising[0]
        if way := re.search("tends to (grow|shrink)", title):
            rising = np.abs(effects) * (1 if way[1] == "grow" else -1)
            assert rising[-1] - rising[0] > np.ptp(rising) / 2
        assert "turns round" not in title or effects.min() < 0 < effects.max()


def test_the_column_that_matters_most_leads_its_chart_and_the_findings(found):
    chart, said = ranking_bars(found), unmarked(ranking_sentence(found))
    longest = chart.table.column[np.argmax(chart.figure.data[0].x)]
    assert "matters most" not in said or said.startswith(f"{longest} matters most")
    columns = [each.columns[0] for each in found.stated if not each.is_pair]
    assert columns and columns == [name for name in chart.table.column if name in columns]
