PORT ?= 8000
HOST ?= 127.0.0.1
PYTHON ?= python3

.PHONY: run test check install

run: .venv/.runtime
	@exec .venv/bin/python manage.py serve --host "$(HOST)" --port "$(PORT)"

test: .venv/.development
	.venv/bin/python -m pytest -n 2 --dist loadfile $(ARGS)

check: .venv/.development
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	.venv/bin/python -m mypy

install: .venv/.development

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: name one with make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt | .venv/bin/pip
	@echo "Installing the dependencies into .venv"
	.venv/bin/python -m pip install --quiet -r requirements.txt
	@touch $@

.venv/.development: requirements-dev.txt .venv/.runtime
	.venv/bin/python -m pip install --quiet -r requirements-dev.txt
	@touch $@
