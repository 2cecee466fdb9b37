import doctest
import re
import shlex
from pathlib import Path

import pytest

from kwcore.cli.main import main
from kwcore.data.samples import planted

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def holding(text):
    pages = [page for page in PAGES if text in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def beside_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted().to_csv("planted.csv", index=False)


@holding(">>> ")
def test_python_examples_print_what_is_shown(page):
    flags = doctest.NORMALIZE_WHITESPACE
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8", optionflags=flags).failed == 0


@holding("$ kernel-weights")
def test_commands_succeed(page):
    for line in re.findall(r"^\$ kernel-weights (.*)", page.read_text(encoding="utf-8"), re.MULTILINE):
        assert main(shlex.split(line)) == 0, line


@holding("](")
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text(encoding="utf-8").lower(), (
            anchor
        )
