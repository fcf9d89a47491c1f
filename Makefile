# `make test` installs the tools that it needs into .tools/. Each part of the project adds its own steps to `tools`,
# `lint`, `test`, `test-corpus`, `bench` and `dist` in a build.mk.

export TOOLS ?= $(CURDIR)/.tools
# For `test-corpus` and `bench`: a folder of charts, each in a folder with its chart.tgz and any values files.
CHARTS ?= $(or $(wildcard ../shared/corpus),$(error name a folder of charts, as in CHARTS=path/to/charts))
INSTALL := tests/tools/install
PYTHON := $(TOOLS)/python/bin/python
export PATH := $(TOOLS)/helm-4/bin:$(PATH)

ifdef CI_TIMES
SHELL = .ci/timed $@
endif

# release, dev, or quick: dev with an optimised renderer. A release build takes longer than all the tests.
PROFILE ?= $(if $(filter test%,$(MAKECMDGOALS)),quick,release)
BUILT := target/$(PROFILE:dev=debug)
# Only release builds go into dist/.
export DIST := $(CURDIR)/$(if $(filter release,$(PROFILE)),dist,target/dist)
# What a step needs before it runs $(CHARTHOUSE): nothing, if the caller names a command that is built already.
COMMAND := $(if $(CHARTHOUSE),,build)
export CHARTHOUSE := $(or $(CHARTHOUSE),$(BUILT)/charthouse)

# With examples among the targets, Cargo picks the features of `cargo test --workspace`, and shares its work.
DEV_BUILD := cargo build --quiet --locked --workspace --lib --bin charthouse --examples
OPTIMISE := $(foreach crate,model value template chart check,--config profile.dev.package.charthouse-$(crate).opt-level=2)

.PHONY: build build-release build-dev build-quick tools lint test test-corpus bench dist helm-tool python-tools
.PHONY: system-tools deny-tool lint-rust lint-python-style test-build test-rust test-command release-command test-release

build: build-$(PROFILE)

build-release:
	cargo build --release --locked

build-dev:
	$(DEV_BUILD)

# It shares its dependencies with the dev build, which overwrites the results.
build-quick:
	$(DEV_BUILD) $(OPTIMISE)
	@mkdir -p $(BUILT)
	@cp --remove-destination target/debug/charthouse target/debug/libcharthouse.a target/debug/libcharthouse.so $(BUILT)/

# Tests run the programs in target/debug/examples.
test-build: build $(if $(filter release,$(PROFILE)),build-dev)

system-tools:
	@for program in go node npm; do command -v $$program >/dev/null || { echo "the tests need $$program" >&2; exit 1; }; done
	@missing=$$(tests/tools/missing-packages); [ -z "$$missing" ] || \
		{ echo "the tests need more programs: apt-get install $$missing" >&2; exit 1; }

HELM_RELEASES := 4.3.3 3.22.2

helm-tool:
	@tests/tools/build-helms $(TOOLS) $(HELM_RELEASES)

python-tools:
	@$(INSTALL) $(TOOLS)/python python=3.12 pytest=9 pytest-xdist=3 ruff=0.15 mypy=1 openssl=3

deny-tool:
	@$(INSTALL) $(TOOLS)/deny cargo-deny=0.19

lint-rust: deny-tool
	cargo fmt --check
	cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
	$(TOOLS)/deny/bin/cargo-deny --locked check licenses bans sources

lint-python-style: python-tools
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check

test-rust: helm-tool
	cargo test --quiet --locked --workspace

test-command: helm-tool python-tools $(COMMAND)
	$(PYTHON) -m pytest --quiet --numprocesses auto tests/test_*.py

SMOKE_TARGET := target/smoke

# It leaves out `native`, which is most of the time of a build, and has no part in a render of local files.
release-command:
	cargo build --quiet --release --locked --package charthouse-cli --no-default-features --target-dir $(SMOKE_TARGET)

# The other tests' build has debug assertions, and neither the optimiser's work across crates nor the order of linking.
test-release: helm-tool python-tools release-command
	CHARTHOUSE=$(SMOKE_TARGET)/release/charthouse $(PYTHON) -m pytest --quiet --numprocesses auto \
		tests/test_template_command.py tests/test_errors.py tests/test_limits.py

tools:: helm-tool python-tools deny-tool
lint:: lint-rust lint-python-style
test:: system-tools test-rust test-command

include $(wildcard */build.mk bindings/*/build.mk tests/*/build.mk tests/*/*/build.mk)

# After every part's packages.
dist::
	$(PACK) checksums --into $(PACKED)
