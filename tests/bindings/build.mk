# Tests of the packages, as their users install them. They need Valgrind, Go, Node and a C compiler.
# BINDINGS_TESTS gives other arguments for pytest.

BINDINGS_TESTS ?= tests/bindings
BINDINGS_PYTEST = PATH="$$PATH:$(BINDINGS_TOOLS)" $(BINDINGS_TOOLS)/python -m pytest --quiet
PACKAGES := dist-c dist-python dist-go dist-npm

.PHONY: test-bindings test-corpus-bindings

test-bindings: $(PACKAGES) helm-tool test-build
	$(BINDINGS_PYTEST) $(BINDINGS_TESTS)

test-corpus-bindings: $(PACKAGES)
	CHARTS=$(CHARTS) $(BINDINGS_PYTEST) tests/bindings/corpus.py

test:: test-bindings
test-corpus:: test-corpus-bindings

# The packages on a real cluster. The files are not named test_*, so that `test-cluster` runs without the packages.
PROGRAMS := $(CURDIR)/$(STAGE)/programs

.PHONY: cluster-programs test-cluster-bindings test-examples bench-embedding

cluster-programs: go-library python-package
	rm -rf $(PROGRAMS)
	go -C examples/go build -o $(PROGRAMS)/ ./installer ./addon
	go -C examples/go/restconfig build -o $(PROGRAMS)/
	go -C bindings/go test -race -tags cluster -c -o $(PROGRAMS)/cluster-go
	cc -I ffi/include ffi/tests/cluster.c $(STAGE)/libcharthouse.a -lm -ldl -lpthread -o $(PROGRAMS)/cluster-c

test-cluster-bindings: cluster-tools cluster-programs
	PYTHONPATH=$(CURDIR)/$(STAGE)/python $(ON_CLUSTER) -m pytest --quiet --numprocesses 4 --dist worksteal \
		tests/cluster/bindings/*_checks.py

# The examples whose release logic has unit tests, which need no cluster.
test-examples: go-library python-package
	go -C examples/go test -count=1 ./operator
	PYTHONPATH=$(STAGE)/python $(BINDINGS_PYTEST) examples/python

bench-embedding: cluster-tools go-library python-package
	go -C tests/bindings/drivers/go build -o $(PROGRAMS)/ ./watch
	PYTHONPATH=$(CURDIR)/$(STAGE)/python $(ON_CLUSTER) tests/cluster/bench_embedding.py $(PROGRAMS)/watch $(RELEASES)

test:: test-cluster-bindings test-examples
bench:: bench-embedding
