# Tests of the packages in dist/, as their users install them. They need Valgrind, Go, Node and a C compiler.
# BINDINGS_TESTS gives other arguments for pytest.

BINDINGS_TESTS ?= tests/bindings
BINDINGS_PYTEST = PATH="$$PATH:$(BINDINGS_TOOLS)" CHARTHOUSE=$(BUILT)/charthouse $(BINDINGS_TOOLS)/python -m pytest --quiet
PACKAGES := dist-c dist-python dist-go dist-npm

.PHONY: test-bindings test-corpus-bindings

test-bindings: $(PACKAGES) helm-tool
	cargo build --quiet --locked --workspace --examples
	$(BINDINGS_PYTEST) $(BINDINGS_TESTS)

test-corpus-bindings: $(PACKAGES)
	CHARTS=$(CHARTS) $(BINDINGS_PYTEST) tests/bindings/corpus.py

test:: test-bindings
test-corpus:: test-corpus-bindings
