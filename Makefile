PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-download lint verify

demo: .venv/installed
	$(BIN)/autograder demo

test: .venv/installed-dev
	$(BIN)/pytest -q --doctest-modules -m "not download"

test-download: .venv/installed-dev
	$(BIN)/pytest -q -m download

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/installed
	$(BIN)/autograder verify --mutate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[dev]"
	touch $@ .venv/installed
