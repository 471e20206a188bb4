PYTHON ?= python3
BIN := .venv/bin
QUICK_TESTS := tests/tables tests/geo tests/outputs/test_every_command.py tests/quality/test_index.py \
	tests/drone/test_lens.py tests/satellite/test_fetch.py tests/test_stored.py tests/services/test_runoff.py \
	tests/opendata/test_downloads.py tests/accessibility/test_osm.py tests/editing/test_keys.py \
	tests/workbench/test_server.py
IN_PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile

PAGE := src/bluegreen/workbench/static/index.html
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix web

.PHONY: page demo test test-lowest lint docs bench

demo: .venv/installed
	$(BIN)/bluegreen demo --out demo

page: $(PAGE)

test: $(PAGE)
	$(BIN)/pytest $(IN_PARALLEL)

# Numba's cache is apart, or the two versions would keep compiling over each other.
test-lowest: .venv-lowest/installed
	NUMBA_CACHE_DIR=.venv-lowest/numba .venv-lowest/bin/pytest $(IN_PARALLEL) $(QUICK_TESTS)

lint: web/node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run check

docs: .venv/installed
	$(BIN)/python docs/generate.py

bench: $(PAGE) .venv-peers/installed
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/ready.py
	$(BIN)/python benchmarks/history.py
	$(BIN)/python benchmarks/networks.py
	$(BIN)/python benchmarks/services.py
	$(BIN)/python benchmarks/walking.py
	$(BIN)/python benchmarks/designs.py
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/speed.py --limits
	$(BIN)/python benchmarks/reruns.py
	$(BIN)/python benchmarks/workbench.py

$(PAGE): web/node_modules/installed web/build.mjs $(shell find web/src -type f)
	$(NPM) run build
	touch $@

web/node_modules/installed: .venv/installed web/package-lock.json
	$(NPM) ci
	touch $@

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@

.venv-lowest/installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/python .ci/lowest.py > .venv-lowest/pins.txt
	.venv-lowest/bin/pip install --quiet --only-binary :all: --constraint .venv-lowest/pins.txt --editable ".[all]" \
		hypothesis playwright pytest pytest-xdist
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --only-binary :all: --editable ".[dev]"
	touch $@
