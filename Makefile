PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
EVERYTHING := '.[dev,postgres,bullmq,sentry,apprise]'
# The scheduler contains whatever is raised in it, even the exception that ends a test's time.
PYTEST := pytest --numprocesses auto --dist worksteal -o faulthandler_timeout=400 -o faulthandler_exit_on_timeout=true
# The tests start hundreds of processes, and each would compile the code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-newest lint bench pin

run: .venv/.product
	$(BIN)/mentoring demo $(ARGS)

test: lint
	$(BIN)/$(PYTEST) $(if $(ALL),--all) $(ARGS)

test-newest: .venv-newest/.tools
	.venv-newest/bin/$(PYTEST) $(ARGS)
	.venv-newest/bin/$(PYTEST) --all tests/integration/django

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools .venv-dbos/.dbos .venv-peers/.peers .venv-newest/.peers
	$(BIN)/python -m tests.bench $(ARGS)

pin: .venv/.tools
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable $(EVERYTHING)
	touch $@ .venv/.product

.venv-newest/.tools: pyproject.toml constraints.txt
	micromamba create --yes --quiet --prefix ./.venv-newest --channel conda-forge python pip
	.venv-newest/bin/python -m pip install --quiet --constraint constraints.txt --editable $(EVERYTHING)
	touch $@

# Django 6 needs a newer Python than the oldest that we support.
.venv-newest/.peers: .venv-newest/.tools
	.venv-newest/bin/python -m pip install --quiet --constraint constraints.txt django-tasks-db==0.13.0
	touch $@

# DBOS and BullMQ need different versions of croniter.
.venv-dbos/.dbos:
	$(PYTHON) -m venv .venv-dbos
	.venv-dbos/bin/python -m pip install --quiet dbos==3.9.0
	touch $@

.venv-peers/.peers:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet huey==3.5.5 'pgqueuer[asyncpg]==1.6.0'
	touch $@
