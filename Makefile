PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --only-binary :all: --constraint constraints.txt

# "True" if the given Python is new enough and has the given module.
usable = $(shell $(1) -c 'import sys, $(2); print(sys.version_info >= (3, 15))' 2>/dev/null)

# An environment that is missing, broken or of an older Python is made anew.
ifneq ($(call usable,$(BIN)/python,pip),True)
ifneq ($(call usable,$(PYTHON),venv),True)
$(error wec needs Python 3.15 or later, which $(PYTHON) is not. Install it, then run `make PYTHON=python3.15`)
endif
.PHONY: .venv/pyvenv.cfg
endif

.PHONY: demo test lint

demo: .venv/.installed
	$(BIN)/wec train examples/tickets.csv --out tickets.wec
	$(BIN)/wec predict tickets.wec examples/new_tickets.csv

test: .venv/.developing
	$(BIN)/pytest

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv --clear .venv

.venv/.installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(PIP) --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(PIP) --editable '.[dev]'
	touch $@
