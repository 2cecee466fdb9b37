PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS := additive expansion training sweep tune long reading findings interactions text decisions page load actions

.PHONY: run test lint pytest oldest bench study screenshots

run: .venv/run.ready
	$(BIN)/kernel-weights $(ARGS)

test: .venv/test.ready
	$(MAKE) --jobs 2 lint pytest

lint: .venv/test.ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# At the usual priority, a waiting page would starve the workers that it waits for.
pytest: .venv/test.ready
	OMP_NUM_THREADS=1 nice -n 15 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

# The main job, from files to every page and download, on the oldest release that each requirement allows.
oldest: .venv/oldest/ready
	OMP_NUM_THREADS=1 .venv/oldest/bin/pytest -n 2 --dist loadfile -k 'not test_pages or gaps' tests/test_pages.py \
		tests/workspace/test_downloads.py tests/formats/tables/test_typed_tables.py tests/formats/tables/test_other_formats.py

# The peers bring numba, which slows libsvm's import, so they get an environment of their own.
bench: .venv/bench/ready
	for name in $(BENCHMARKS); do .venv/bench/bin/python -m tests.benchmarks.bench_$$name || exit 1; done

study: .venv/bench/ready
	.venv/bench/bin/python -m tests.benchmarks.study_findings
	.venv/bench/bin/python -m tests.benchmarks.study_interactions
	.venv/bench/bin/python -m tests.benchmarks.study_ranges
	.venv/bench/bin/python -m tests.benchmarks.study_changes

screenshots: .venv/test.ready
	$(BIN)/python -m tests.browser.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.ready: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test.ready: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[test]'
	touch $@ .venv/run.ready

.venv/bench/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python -m pip install --quiet --editable '.[bench]'
	touch $@

.venv/oldest/ready: requirements.txt
	$(PYTHON) -m venv .venv/oldest
	sed -E 's/>=([^,]+).*/==\1/' requirements.txt > .venv/oldest/requirements.txt
	.venv/oldest/bin/python -m pip install --quiet --no-compile -r .venv/oldest/requirements.txt \
		duckdb hypothesis odfpy openpyxl 'psycopg[binary]' pytest pytest-xdist xlwt
	touch $@
