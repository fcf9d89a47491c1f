# The packages of the command, the C library, Python and Go. docs/platforms.md describes them.

# One or more names of pack/targets.py.
TARGET :=
GO_MODULE :=
PLATFORMS := $(or $(TARGET),$(if $(or $(GO_MODULE),$(filter dist-all test-platforms,$(MAKECMDGOALS))),all))
# Those of several platforms stay apart, so that a pattern in dist/ matches one file.
PACKED := $(DIST)$(if $(PLATFORMS),/platforms)
PACK = $(BINDINGS_TOOLS)/python pack/pack.py

# The tests pack the build that they have already, which runs only on systems as new as this one.
ifeq ($(PLATFORMS)$(filter release,$(PROFILE))$(filter dist%,$(MAKECMDGOALS)),)
PACK_NEEDS := c-library bindings-tools
PACK_FLAGS = --from $(STAGE) --into $(PACKED)
else
PACK_NEEDS := portable-build
PACK_FLAGS = --profile $(PROFILE) --into $(PACKED) --targets $(or $(PLATFORMS),host)
endif

.PHONY: cross-tools actionlint-tool portable-build dist-command dist-c dist-python dist-go dist-all lint-pack

cross-tools:
	@$(INSTALL) $(TOOLS)/cross rust=1.96.0 rust-src=1.96.0 rust-std-aarch64-apple-darwin=1.96.0 auditwheel=6 python=3.12 pip
	@$(INSTALL) $(TOOLS)/binutils binutils_impl_linux-64=2.45 binutils_impl_linux-aarch64=2.45.1
	@$(TOOLS)/cross/bin/python -m pip install --quiet --root-user-action=ignore ziglang==0.16.0 cargo-zigbuild==0.24.0

actionlint-tool:
	@$(INSTALL) $(TOOLS)/actionlint actionlint=1.7

portable-build: cross-tools bindings-tools
	$(PACK) build $(PACK_FLAGS)

dist-command: portable-build
	$(PACK) command $(PACK_FLAGS)

dist-c: $(PACK_NEEDS)
	$(PACK) c $(PACK_FLAGS)

dist-python: $(PACK_NEEDS)
	$(if $(PLATFORMS),,rm -f $(PACKED)/*.whl)
	$(PACK) wheel $(PACK_FLAGS)

dist-go: $(PACK_NEEDS)
	$(PACK) go $(PACK_FLAGS)
	$(if $(GO_MODULE),$(PACK) go-proxy $(PACK_FLAGS) --into $(DIST)/goproxy --module $(GO_MODULE))

dist-all: dist-command dist-c dist-python dist-go
	$(PACK) checksums --into $(PACKED)

lint-pack: actionlint-tool python-tools
	$(PYTHON) -m mypy --strict --python-version 3.11 pack
	$(TOOLS)/actionlint/bin/actionlint .github/workflows/*.yml

tools:: actionlint-tool
lint:: lint-pack
dist:: dist-command dist-c dist-python dist-go
