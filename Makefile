PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint bench stress bundle

setup: .venv/ready

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Logit Lab needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@

run: setup
	$(BIN)/python main.py $(FILE)

test: setup
	$(BIN)/python -m pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A pinned BLAS kernel would slow every side, so the benchmarks let OpenBLAS choose.
bench: setup
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m tests.benchmarks $(ONLY)

stress: setup
	LOGITLAB_ACTIONS=20000 $(BIN)/python -m pytest -s tests/gui/test_random_actions.py

bundle: setup
	$(BIN)/python -m resources.bundle.build
	$(BIN)/python -m pytest tests/packaging/check_bundle.py
