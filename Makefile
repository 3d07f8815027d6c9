PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# With UV=path/to/uv, that installs in place of pip, in a quarter of the time.
install = $(if $(UV),$(UV) pip install --python $(1),$(1) -m pip install) --quiet
SAMPLE = sample_runs/runs
SAMPLE_LABELS = --labels sample_runs/labels.csv

.PHONY: install demo test studies lint wheel-check snapshots bench sample-runs

# One stamp for each set of extras, so that `make demo` installs no more than a user would.
$(VENV)/base.stamp: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(call install,$(BIN)/python) --editable .
	touch $@

$(VENV)/extra-%.stamp: $(VENV)/base.stamp
	$(call install,$(BIN)/python) --editable '.[$*]'
	touch $@

install: $(VENV)/extra-test.stamp $(VENV)/extra-lint.stamp

demo: $(VENV)/base.stamp
	@PATH="$(abspath $(BIN)):$$PATH" sh sample_runs/demo.sh

test: $(VENV)/extra-test.stamp
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

studies: $(VENV)/extra-test.stamp
	$(BIN)/python -m pytest --numprocesses auto -m study

lint: $(VENV)/extra-test.stamp $(VENV)/extra-lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# A wheel in an environment of its own must audit a run from outside the checkout.
wheel-check:
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(PYTHON) -m venv "$$work/env"; \
	"$$work/env/bin/python" -m pip wheel --quiet --no-deps --wheel-dir "$$work" .; \
	$(call install,"$$work/env/bin/python") "$$work"/mmlu_post-*.whl; \
	cp -R sample_runs "$$work"; cd "$$work"; touch README.md; \
	env/bin/mmlu-post audit $(SAMPLE)/google__flan-t5-base $(SAMPLE_LABELS) -o audit; \
	env/bin/mmlu-post card audit $(SAMPLE_LABELS) --readme README.md; \
	env/bin/mmlu-post labels $(SAMPLE_LABELS) --export-task task; \
	grep -q 'questions-data' audit/report.html; \
	env/bin/python -c 'import mmlu_post; print(mmlu_post.audit("audit", False).margins.shape)'

# What the commands write now, against what they wrote at the revision SINCE.
SINCE ?= HEAD
snapshots: $(VENV)/extra-test.stamp
	$(BIN)/python -m tools.snapshots $(SINCE) $(OPTIONS)

$(VENV)-peer/bin/errorbars:
	$(PYTHON) -m venv $(VENV)-peer
	$(VENV)-peer/bin/python -m pip install --quiet errorbars==0.2.4

# RUNS=FOLDER names your own runs. pip compiled the peer, so ours is compiled too.
bench: $(VENV)/extra-test.stamp $(VENV)-peer/bin/errorbars
	$(BIN)/python -m compileall -q mmlu_post
	$(BIN)/python -m benchmarks --peer $(VENV)-peer/bin/errorbars $(if $(RUNS),--runs '$(RUNS)')

sample-runs: $(VENV)/extra-sample-runs.stamp
	$(BIN)/python sample_runs/make_runs.py
