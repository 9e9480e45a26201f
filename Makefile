# Each target sets up what it needs in .venv. All it takes is Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PACKAGES := spec reference optimized experiments proofs_checks harness

# The development install is a tree of links, so it is made again when a file comes or goes.
FILES := $(shell find $(PACKAGES) \( -name __pycache__ -o -name .lake \) -prune -o -type f -print \
	| sort | cksum | cut -d' ' -f1)
INSTALLED := .venv/installed-$(FILES)

.PHONY: quick verify test test-deep test-all proofs lint docs bench soak mutants

verify: $(INSTALLED)
	$(BIN)/paybid verify

# The five properties, as a gate before each commit.
quick: $(INSTALLED)
	$(BIN)/pytest -q -n auto tests/properties

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto

# The paper's checks with wider scopes and fresh seeds.
test-deep: $(INSTALLED)
	PAYBID_DEEP=1 $(BIN)/pytest -q -n auto tests/test_checks.py

# The tests that `test` leaves out: slow ones, and those that need Node.js, Chromium and git.
test-all: .venv/external
	$(BIN)/pytest -q -n auto -m external

# Checks the Lean proofs, records them, and has the judge check the model that they are about.
proofs: export PATH := $(if $(shell command -v lake),,$(CURDIR)/.lean/bin:)$(PATH)
proofs: $(INSTALLED) $(if $(shell command -v lake),,.lean/installed)
	$(BIN)/python -m paybid.proofs_checks.lean.record
	cd proofs_checks/lean && lake build --wfail model
	$(BIN)/paybid check -- proofs_checks/lean/.lake/build/bin/model

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python -m paybid.proofs_checks.pages docs
	$(BIN)/python -m tests.docs.interface
	$(BIN)/python -m tests.soak --table

bench: .venv/external
	$(BIN)/python -m tests.benchmarks.rounds $(ARGS)
	$(BIN)/python -m tests.benchmarks.commands

soak: $(INSTALLED)
	$(BIN)/python -m tests.soak

mutants: $(INSTALLED)
	$(BIN)/pip install --quiet coverage
	$(BIN)/python -m tests.mutation --sample 1000 --seed 2 --seconds 15

$(INSTALLED): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]' --config-settings editable_mode=strict
	rm -f .venv/installed-*
	touch $@

.lean/installed:
	@command -v micromamba >/dev/null || { \
		echo "The proofs need Lean 4.33. Install elan (https://lean-lang.org/install) or micromamba."; \
		exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.lean" --channel conda-forge lean4=4.33
	touch $@

.venv/external: $(INSTALLED)
	$(BIN)/pip install --quiet pynini playwright nbclient ipykernel
	touch $@
