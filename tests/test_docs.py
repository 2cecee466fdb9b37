import doctest
import inspect
import re
import shlex
import sys
from pathlib import Path

import pytest

import kwcore
from kwcore.cli.main import main
from kwcore.data.columns import scaler, steps
from kwcore.data.samples import planted
from kwcore.export.formula.writing import formula
from kwcore.export.libsvm_files import libsvm_files
from kwcore.model.settings import OPTIONS
from kwcore.workspace.link_choices import CHOICES
from tests.export.formulas import run_python, run_sql

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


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


@pytest.mark.parametrize("name", sorted(set(kwcore.__all__) - {"InputError"}))
def test_each_public_name_has_an_example_that_prints_what_is_shown(name):
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    public = getattr(kwcore, name)
    for example in doctest.DocTestFinder().find(
        sys.modules[public.__module__], extraglobs={"kwcore": kwcore}
    ):
        runner.run(example)
    assert ">>> " in public.__doc__ and not runner.failures


@pytest.mark.parametrize("name", sorted(set(kwcore.__all__) - {"InputError"}))
def test_each_public_name_describes_its_parameters_and_stands_in_the_reference(name):
    public = getattr(kwcore, name)
    described = re.findall(r"\w+", public.__doc__.partition("Parameters")[2].partition("Examples")[0])
    assert set(inspect.signature(public).parameters) <= set(described)
    assert f"`{name}(" in REFERENCE


def test_the_reference_has_every_training_option_and_every_choice_of_a_link():
    assert [name for name in (*OPTIONS, *CHOICES) if f"`{name}`" not in REFERENCE] == []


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


def test_a_step_that_is_written_as_shown_is_learned_stored_and_exported(monkeypatch):
    source = re.search(
        r"@dataclass.*?class Cap.*?(?=```)", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S
    )
    exec(source[0], names := dict(vars(steps)))
    monkeypatch.setattr(scaler, "STEPS", (scaler.STEPS[0], names["Cap"], *scaler.STEPS[1:]))
    data = kwcore.read_data("planted.csv")
    kwcore.save(kwcore.train(data), "model")
    model, rows = kwcore.load("model"), data.table.head(2).iloc[[0, 0]].assign(heat=[1e3, 1e6])
    first, second = model.decision_values(rows)
    assert first == second
    for run in (run_python, run_sql):
        assert run(formula(model), rows)[0][:, 0] == pytest.approx([first, first])
    assert b"capped values" in libsvm_files(model)["README.txt"]
