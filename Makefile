PYTHON ?= python3
BIN := .venv/bin
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: install demo test lint check lock bundles cold-start

install: .venv/installed

# The demo doesn't wait for the tools that only tests and linters need.
.venv/runnable: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Farley needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q core handlers infra
	@touch $@

.venv/installed: .venv/runnable
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: .venv/runnable
	@$(BIN)/farley demo

test: install
	$(BIN)/pytest --numprocesses auto

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

# These two need the SAM CLI and python3.13 on the PATH.
bundles: install
	SAM_CLI_TELEMETRY=0 sam build
	FARLEY_TEST_BUNDLES=.aws-sam/build $(BIN)/pytest tests/handlers/test_lambda_journeys.py tests/handlers/test_lambda_web.py

cold-start: install
	$(BIN)/python -m bench.cold_start

# Needs uv. Versions already pinned stay; add ARGS=--upgrade to move them.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)
