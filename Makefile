PORT ?= 8000
HOST ?= 127.0.0.1
PYTHON ?= python$(shell cat .python-version)

.PHONY: run test check install bench

run: .venv/.runtime
	@exec .venv/bin/python manage.py serve --host "$(HOST)" --port "$(PORT)"

test: .venv/.development
	PYTHONDONTWRITEBYTECODE= .venv/bin/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

check: .venv/.development
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	.venv/bin/python -m mypy

install: .venv/.development

bench: .venv/.benchmarks .peers/.ready
	@test -n "$(DATA)" || { echo 'Name the folder with the public data sets: make bench DATA=...'; exit 2; }
	.venv/bin/python -m benchmarks --data "$(DATA)" $(ARGS)

.venv/bin/pip: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
		{ echo 'Python 3.14 is needed: install it, or name it with make PYTHON=/path/to/python'; exit 2; }
	$(PYTHON) -m venv --clear .venv

.venv/.runtime: requirements.txt .venv/bin/pip
	@echo "Installing the dependencies into .venv"
	.venv/bin/python -m pip install --quiet -r requirements.txt
	@touch $@

.venv/.development: requirements-dev.txt .venv/.runtime
	.venv/bin/python -m pip install --quiet --no-compile -r requirements-dev.txt
	@touch $@

.venv/.benchmarks: benchmarks/requirements.txt .venv/.development
	.venv/bin/python -m pip install --quiet -r benchmarks/requirements.txt
	@touch $@

.peers/.ready: $(wildcard benchmarks/systems/requirements-*.txt)
	micromamba create --yes --quiet --prefix "$(CURDIR)/.peers/postgres" --channel conda-forge postgresql=18 pgvector
	for name in libraries hindsight; do \
		$(PYTHON) -m venv .peers/$$name && \
		.peers/$$name/bin/python -m pip install --quiet -r benchmarks/systems/requirements-$$name.txt || exit; \
	done
	micromamba create --yes --quiet --prefix .peers/spacy --channel conda-forge --no-deps spacy-model-en_core_web_sm=3.8
	cp -r .peers/spacy/en_core_web_sm* .peers/libraries/lib/python*/site-packages/
	@touch $@
