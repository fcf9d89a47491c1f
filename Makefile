# `make test` installs the tools that it needs into .tools/. Each part of the project adds its own steps to `lint`,
# `test`, `test-corpus`, `bench` and `dist` in a build.mk.

TOOLS ?= $(CURDIR)/.tools
# For `test-corpus` and `bench`: a folder of charts, each in a folder with its chart.tgz and any values files.
CHARTS ?= $(or $(wildcard ../shared/corpus),$(error name a folder of charts, as in CHARTS=path/to/charts))
INSTALL := tests/tools/install
PYTHON := $(TOOLS)/python/bin/python
export PATH := $(TOOLS)/helm/bin:$(PATH)

.PHONY: build lint test test-corpus bench dist helm-tool python-tools

build::
	cargo build --release --locked

helm-tool:
	@$(INSTALL) $(TOOLS)/helm kubernetes-helm=4.2.0

python-tools:
	@$(INSTALL) $(TOOLS)/python python=3.12 pytest=9 ruff=0.15 mypy=1 openssl=3

lint:: python-tools
	cargo fmt --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check

test:: helm-tool python-tools build
	cargo test --locked --workspace --quiet
	$(PYTHON) -m pytest --quiet tests/test_*.py

include $(wildcard */build.mk bindings/*/build.mk tests/*/build.mk tests/bench/*/build.mk)
