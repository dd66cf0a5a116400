PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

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

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(PIP) --editable '.[dev]'
	touch $@
