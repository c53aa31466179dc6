PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint setup

demo: setup
	$(BIN)/hinterland run forest

test: .venv/installed .venv/validator
	@sh scripts/install-graphics.sh $(BIN)/python mesh
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed
	@sh scripts/install-graphics.sh $(BIN)/python

# Khronos's glTF validator. Without npm, the test that uses it is skipped.
.venv/validator: | .venv/installed
	if command -v npm >/dev/null; then npm install --silent --prefix $@ gltf-validator; fi

.venv/installed: pyproject.toml $(wildcard hinterland/perception/raster/*)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	sh scripts/install-torch.sh $(BIN)/python
	$(BIN)/python -m pip install -e '.[dev]'
	touch $@
