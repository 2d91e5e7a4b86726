# Every target sets up .venv first, from the pinned versions in constraints.txt.
PYTHON ?= python3
# More than the CPUs, since many tests wait for a time limit.
JOBS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
BIN := .venv/bin

.PHONY: demo docs quick test test-all test-lowest lint

demo: .venv/.installed
	$(BIN)/autograder demo

# The pages of commands, settings and the authors' API are made from the code.
docs: .venv/.installed
	$(BIN)/python -m tools.reference

quick: .venv/.installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal tests/unit

test: .venv/.installed-dev
	$(BIN)/python -m compileall -q autograder
	$(BIN)/pytest -q -n $(JOBS) --dist worksteal -m "not long"

# ngshare's server needs an old SQLAlchemy. Its plugin asks for an old Jupyter, and works with today's.
test-all: .venv/.installed-dev
	$(BIN)/uv venv -q --allow-existing --python $(BIN)/python .venv-ngshare
	$(BIN)/uv pip install -q --python .venv-ngshare ngshare "sqlalchemy<2"
	$(BIN)/python -m pip install -q --no-deps ngshare_exchange
	$(BIN)/python -m pip install -q -c constraints.txt torch
	$(BIN)/python -m compileall -q autograder
	$(BIN)/pytest -q -n $(JOBS) --dist worksteal

# The lowest version of each library that pyproject.toml allows, in an environment of its own.
test-lowest: .venv/.installed-dev
	$(BIN)/uv venv -q --seed --allow-existing --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install -q --python .venv-lowest --resolution lowest-direct --compile-bytecode -e ".[test]"
	.venv-lowest/bin/pytest -q -n $(JOBS) --dist worksteal -m "not long" $(TESTS)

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
