# `make demo` and `make test` set up all they need in .venv.

NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$python && break; done)
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint pins

demo: .venv/installed
	$(BIN)/polytract demo $(ARGS)

test: .venv/installed-dev
	tools/install_test_programs.sh $(BIN)/python
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Moves every pin to the newest release, for all supported systems and Pythons.
pins: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--upgrade --no-annotate --custom-compile-command "make pins" --output-file constraints.txt

$(BIN)/pip:
	$(or $(PYTHON),$(error Polytract needs Python 3.11 or later)) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
