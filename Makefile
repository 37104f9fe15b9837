PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench intervals
.PRECIOUS: .venv/installed-%

demo: .venv/installed-run
	$(BIN)/rocsolid report examples/breast_cancer.csv

test: .venv/installed-test
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/run.py $(ARGS)

intervals: .venv/installed-run
	$(BIN)/python benchmarks/interval_coverage.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml $(wildcard requirements/*.txt) | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements/$*.txt --editable .
	touch $@
