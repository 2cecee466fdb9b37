import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import kwcore

ROOT = Path(__file__).parents[1]
LAYERS = [
    *("errors", "progress", "display", "options", "space", "data", "svm", "model", "formats", "jobs"),
    *("analysis", "store", "workspace", "views", "export", "cli", "notebook"),
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_go_one_way():
    for path in set((ROOT / "kwcore").rglob("*.py")) - {ROOT / "kwcore" / "__init__.py"}:
        layer = path.relative_to(ROOT / "kwcore").parts[0].removesuffix(".py")
        for name in imports(path):
            top, part, *_ = f"{name}.".split(".")
            assert top not in ("streamlit", "pages", "pickle") or path.stem == "worker", (
                path,
                name,
            )
            assert top != "libsvm" or layer == "svm", (path, name)
            assert top != "kwcore" or LAYERS.index(part) <= LAYERS.index(layer), (path, name)


def test_pages_import_nothing_to_do_arithmetic_with():
    used = {name.split(".")[0] for path in (ROOT / "pages").rglob("*.py") for name in imports(path)}
    assert not used & {"numpy", "scipy", "sklearn", "math", "libsvm"}


def test_the_public_names_load_neither_streamlit_nor_plotly():
    script = f"""
import sys
from kwcore import {", ".join(name for name in kwcore.__all__ if not name.startswith("SVM"))}
print(*{{'sklearn'}} & set(sys.modules))  # only the estimators need it
from kwcore import *
print(*{{'streamlit', 'plotly'}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
    assert all(callable(getattr(kwcore, name)) for name in kwcore.__all__)


def test_no_folder_holds_more_than_twenty_modules():
    modules = [path for top in ("kwcore", "pages") for path in (ROOT / top).rglob("*.py")]
    counts = Counter(path.parent for path in modules if path.stem != "__init__")
    assert {folder: count for folder, count in counts.items() if count > 20} == {}


def test_at_most_a_dozen_modules_outside_the_views_of_text_know_how_text_is_held():
    fields = r"schema\.(words|texts)\b|word_inputs|first_word|without_words|\bwords=\"words\""
    knows = re.compile(rf'{fields}|columns\.words import|def words_of|(\.type |Literal|types).*[ (\[]"text"')
    modules = [path for top in ("kwcore", "pages") for path in (ROOT / top).rglob("*.py")]
    of_text = ("views/weights/words", "views/explain/row_words", "views/charts/text")
    found = [
        path.relative_to(ROOT)
        for path in modules
        if knows.search(path.read_text(encoding="utf-8"))
        and not path.with_suffix("").as_posix().endswith(of_text)
    ]
    assert 0 < len(found) <= 12, found


@pytest.mark.parametrize(
    ("module", "slow"), [("kwcore.cli.dashboard", "numpy"), ("pages.parts.frame", "scipy.optimize")]
)
def test_the_first_page_waits_for_no_library_that_it_does_not_need(module, slow):
    script = f"import sys, {module}; sys.exit({slow!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
