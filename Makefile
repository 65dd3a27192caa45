PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
PIN := $(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: demo test lint bench pin

# Serves a sample study. ARGS="--port 8001" moves it.
demo: .venv/installed
	$(BIN)/hatan demo $(ARGS)

# Runs the quick tests on SQLite, and then on Postgres. ARGS goes to pytest, and ARGS=--all adds the slow ones.
test: .venv/installed-dev
	$(PYTEST) $(ARGS)
	$(PYTEST) --postgres $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Times every feature. ARGS goes to `python -m benchmarks`.
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Brings the requirements files in step with pyproject.toml. ARGS=--upgrade takes newer releases.
pin: .venv/installed-dev
	$(PIN) $(ARGS) -o requirements.txt
	$(PIN) $(ARGS) -o requirements-dev.txt --extra dev -c requirements.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing Hatan into .venv, which takes a minute or two the first time."
	$(BIN)/pip install -q -r requirements.txt -e .
	@touch $@

# PyTorch is pinned here, because a requirements file would also name the several GB of its GPU libraries.
.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install -q -r requirements-dev.txt torch==2.13.0
	@touch $@
