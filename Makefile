# Needs Python 3.11 or later and a C compiler. All else goes into .venv and the user's cache folder.

NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p $(NEW_ENOUGH) && echo $$p && exit; done; echo python3)
BIN = .venv/bin
PIP = $(BIN)/python -m pip --disable-pip-version-check

.PHONY: help setup demo test lint faults bench floors constraints
.NOTPARALLEL:

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /\1:/p' Makefile | while IFS=: read -r name text; do \
		printf 'make %-12s %s\n' "$$name" "$$text"; done

setup: .venv/.has-dev ## Make .venv, and fetch SWI-Prolog and Kafka
	@$(BIN)/turnout setup

demo: setup ## Run a sample conversation through a real broker and worker
	@$(BIN)/turnout demo

test: lint ## Run every check and test
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

faults: setup ## Run the long fault suite; pass options as ARGS="..."
	$(BIN)/python -m tests.faults $(ARGS)

bench: setup ## Measure the headline ratios; ARGS="--all" runs every benchmark
	$(BIN)/python -m bench $(ARGS)

floors: ## Run the tests on the oldest libraries that pyproject.toml allows; takes ARGS="..."
	$(PYTHON) -m venv --clear build/floors
	build/floors/bin/python tests/support/floors.py > build/floors/constraints.txt
	build/floors/bin/pip install --quiet --disable-pip-version-check \
		--constraint build/floors/constraints.txt --editable '.[dev]'
	build/floors/bin/turnout setup
	build/floors/bin/pytest $(ARGS)

constraints: | $(BIN)/pip ## Pin the newest versions that pyproject.toml allows
	$(BIN)/python -m venv --clear build/pins
	build/pins/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	build/pins/bin/pip freeze --exclude-editable > build/pins/constraints.txt
	mv build/pins/constraints.txt constraints.txt
	rm -r build/pins

# One stamp for each extra that has been installed.
.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Python packages into .venv, which takes a few minutes the first time ..." >&2
	@$(PIP) install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@

$(BIN)/pip:
	@$(PYTHON) $(NEW_ENOUGH) || { \
		echo "Turnout needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python"; \
		exit 1; } >&2
	@$(PYTHON) -m venv .venv || { \
		echo "Python cannot make .venv. On Debian and Ubuntu it needs: apt install python3-venv"; \
		exit 1; } >&2
