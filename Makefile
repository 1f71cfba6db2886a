PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed-all
	$(BIN)/karyoseg simulate tumour -o demo/example
	$(BIN)/karyoseg run demo/example/probes.tsv --genome hg38 -o demo/results

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
