PYTHON ?= python3
BIN := .venv/bin
SCENARIOS ?= scenarios/*.yaml scenarios/games/*.yaml scenarios/house_rules/*.yaml

.PHONY: demo test test-slow lint bench experts reports clean

demo: .venv/.simlab
	$(BIN)/simlab sweep scenarios/duel.yaml

test: .venv/.test
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

test-slow: .venv/.test
	$(BIN)/pytest -q -n 2 --dist loadfile -m slow

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.bench
	$(BIN)/python -m benchmarks

experts: .venv/.simlab
	$(BIN)/python -m benchmarks.train_experts

reports: .venv/.simlab
	for scenario in $(SCENARIOS); do $(BIN)/simlab sweep $$scenario || exit 1; done
	$(BIN)/python -m reports.findings

clean:
	rm -rf .venv build dist .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("simlab needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.simlab: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.test .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
