PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test test-windows lint docs

demo: .venv/installed
	$(BIN)/radiogenomics demo --out demo

# Set RADIOGENOMICS_DATA to include the tests on real data.
test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

# Needs wine, micromamba and MinGW.
test-windows: | $(BIN)/uv
	tests/wine.sh -m pytest -p no:cacheprovider tests/core tests/study/folder tests/study/test_execution.py \
		tests/study/test_extract.py tests/study/test_run.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m pipelines.reference
	$(BIN)/python -m pipelines.feature_dictionary > docs/features.md

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[dev]"
	touch $@
