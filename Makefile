# Every target sets up .venv first, from the pinned versions in constraints.txt.
PYTHON ?= python3
# More than the CPUs, since many tests wait for a time limit.
JOBS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.installed
	$(BIN)/autograder demo

test: .venv/.installed-dev
	$(BIN)/python -m compileall -q autograder
	$(BIN)/pytest -q -n $(JOBS) --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[dev]"
	touch $@ .venv/.installed
