PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST ?= .venv-oldest
OUT ?= results/demo

.PHONY: review demo workbench test test-oldest lint

review: $(VENV)/.installed
	$(BIN)/splash-sim review experiments/animals/set.toml --rules experiments/animals/rules.toml \
		--players 2-3 --age 8 --length 5-8 --minutes 3 --out results/review

demo: $(VENV)/.installed
	$(BIN)/splash-sim sweep experiments/demo.toml --out $(OUT)
	$(BIN)/splash-sim report $(OUT)

workbench: $(VENV)/.installed-workbench
	$(BIN)/splash-sim workbench $(ARGS)

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

# The same tests on the lowest version of each dependency that pyproject.toml allows.
test-oldest: $(OLDEST)/.installed-oldest
	$(OLDEST)/bin/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(TESTS)

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An environment that exists, such as conda's, is used as it is.
$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# PyPI has PyBullet's wheels only for Linux x86-64, up to Python 3.11.
WARN_OF_COMPILE = @$(BIN)/python -c "import importlib.util, platform, sys; \
	ready = sys.version_info < (3, 12) and (platform.system(), platform.machine()) == ('Linux', 'x86_64'); \
	ready or importlib.util.find_spec('pybullet') or print( \
	'pip must compile PyBullet here, which takes several minutes. docs/how-to/install.md has a quicker route.')"

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(WARN_OF_COMPILE)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(OLDEST)/.installed-oldest: pyproject.toml
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/python -m pip install --quiet uv
	$(OLDEST)/bin/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable ".[test]"
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(WARN_OF_COMPILE)
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
