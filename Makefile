# `make demo` and `make test` install what they need. `make help` lists the targets.

PYTHON ?= python3
OTHER_PYTHONS ?= 3.12 3.13
# The agent has learnt by then. DEMO_MINUTES, if given, takes the place of the steps.
DEMO_BUDGET := $(if $(DEMO_MINUTES),--minutes $(DEMO_MINUTES),--steps 1000000)
DEMO_RUN := runs/demo-$(shell date +%Y%m%d-%H%M%S)

SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
PYTEST := $(BIN)/python -m pytest
TEST_TOOLS := pytest pytest-xdist psutil
# Only Linux commonly runs without a screen.
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname))

# Ray binds the machine's own address and asks for cloud metadata, so its tests get a network of their own.
LOOPBACK_ONLY := unshare --net $(if $(filter 0,$(shell id -u)),,--map-root-user) \
	sh -c 'ip link set lo up && exec "$$@"' --

.PHONY: help install demo lint format test test-slow test-docs test-notebooks test-wheel test-pythons test-lowest \
	test-ray test-rllib performance-page
.DELETE_ON_ERROR:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F '|' '{ printf "%-18s%s\n", $$1, $$2 }'

install: .venv/installed ## Build .venv, with every extra, at the tested versions

demo: install ## Train an agent on BigTetris-v0, evaluate it, and show it playing
	$(BIN)/bigtetris train $(DEMO_BUDGET) --out $(DEMO_RUN)
	$(BIN)/bigtetris evaluate $(DEMO_RUN) --games 10
	$(BIN)/bigtetris watch $(DEMO_RUN) --headless --max-pieces 100 --speed 2 --record $(DEMO_RUN)/demo.gif
	$(if $(HAS_DISPLAY),$(BIN)/bigtetris watch $(DEMO_RUN),@echo "There is no display: open $(DEMO_RUN)/demo.gif")

lint: install ## Check style, formatting, types and import layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install ## Fix style and formatting
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

test: install ## Run the quick tests
	$(PYTEST) -n auto --dist worksteal -m "not slow and not cluster"

test-slow: install ## Run the long games and trainings
	$(PYTEST) -n auto --dist worksteal -m "slow and not cluster" --ignore tests/manual --ignore tests/install

test-docs: install ## Run the code in README.md and docs/
	$(PYTEST) -n auto tests/manual/test_pages.py

test-notebooks: install ## Run the notebooks, with small budgets
	$(PYTEST) -n auto tests/manual/test_notebooks.py

test-wheel: install ## Install from a wheel and from a git URL, and use both outside the checkout
	$(PYTEST) tests/install

test-pythons: $(OTHER_PYTHONS:%=.venv-%/installed) ## Run the environment's tests on the other Pythons
	set -e; for version in $(OTHER_PYTHONS); do \
		.venv-$$version/$(SCRIPTS)/python -m pytest -n auto -m "not slow" tests/env; \
	done

test-lowest: .venv-lowest/installed ## Run the environment's tests at the lowest versions that pyproject.toml allows
	.venv-lowest/$(SCRIPTS)/python -m pytest -n auto -m "not slow" tests/env

test-ray: install ## Run the tests on a Ray cluster of two nodes (Linux)
	$(LOOPBACK_ONLY) $(PYTEST) -m cluster --ignore tests/cluster/test_rllib_example.py

test-rllib: .venv-rllib/installed ## Run the RLlib example (Linux)
	$(LOOPBACK_ONLY) .venv-rllib/bin/python -m pytest tests/cluster/test_rllib_example.py

performance-page: install ## Run the benchmark, and put its tables and chart in docs/performance.md
	mkdir -p build
	$(BIN)/bigtetris bench --peers --markdown --chart docs/images/performance.png > build/tables.md
	sed -e '/^<!-- measured -->/,/^<!-- end -->/{/^<!--/!d;}' docs/performance.md \
		| sed -e '/^<!-- measured -->/r build/tables.md' > build/performance.md
	mv build/performance.md docs/performance.md

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e ".[train,video,imitation,ray,versus,dev]"
	touch $@

# RLlib pins a Gymnasium of its own.
.venv-rllib/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	grep -v '^gymnasium==' constraints.txt > $(@D)/constraints.txt
	$(@D)/bin/python -m pip install -q -c $(@D)/constraints.txt -e ".[train]" "ray[rllib]" $(TEST_TOOLS)
	touch $@

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	sed -n '/^dependencies/,/^]/s/^ *"\([a-z-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > $(@D)/lowest.txt
	$(@D)/$(SCRIPTS)/python -m pip install -q -r $(@D)/lowest.txt -e . $(TEST_TOOLS)
	touch $@

# PYENV_VERSION lets pyenv, where it is used, run a version other than the selected one.
.venv-3.%/installed: pyproject.toml constraints.txt
	PYENV_VERSION=3.$* python3.$* -m venv $(@D)
	$(@D)/$(SCRIPTS)/python -m pip install -q -c constraints.txt -e . $(TEST_TOOLS)
	touch $@
