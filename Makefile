PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test typecheck pytest benchmarks docs mutants seeds certificates

verify: .venv/.product
	$(BIN)/ratecheck verify

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(MAKE) --jobs 2 typecheck pytest

typecheck: .venv/.dev
	$(BIN)/mypy

# Each test process keeps to one thread, since there is one process a core.
pytest: .venv/.dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

benchmarks: .venv/.benchmarks
	$(BIN)/python -m benchmarks

mutants: .venv/.product
	$(BIN)/python -m mutation

seeds: .venv/.product
	$(BIN)/python scripts/check_seeds.py

certificates: .venv/.product
	rm -rf proofs_checks/certificates
	$(BIN)/ratecheck verify --effort quick --certificates proofs_checks/certificates

docs: .venv/.dev
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q ratecheck proofs_checks
	touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[all]' --group $*
	$(BIN)/python -m compileall -q ratecheck proofs_checks
	touch $@ .venv/.product
