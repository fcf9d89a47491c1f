# Tests against a real etcd, API server and controller manager. CLUSTER_TESTS gives other arguments for pytest.

KUBERNETES := $(TOOLS)/kubernetes/bin
ON_CLUSTER := TOOLS=$(TOOLS) $(KUBERNETES)/python tests/cluster/control_plane.py $(KUBERNETES)/python
CLUSTER_TESTS ?= tests/cluster
CLUSTER_NEEDS := cluster-tools $(COMMAND)

CLUSTER_PYTEST := $(ON_CLUSTER) -m pytest --quiet --numprocesses 6 --dist worksteal
SOAK_SECONDS ?= 600

.PHONY: cluster-tools test-cluster test-cluster-in-memory test-cluster-exhaustive test-cluster-corpus bench-cluster soak

cluster-tools: helm-tool
	@$(INSTALL) $(TOOLS)/kubernetes kubernetes-server=1.34 kubernetes-client=1.34 etcd=3 openssl=3 \
		python=3.12 pytest=9 pytest-xdist=3

# The tests mostly wait for the cluster, so more of them than there are cores run at once.
test-cluster: $(CLUSTER_NEEDS) test-build
	$(CLUSTER_PYTEST) -m "not exhaustive" $(CLUSTER_TESTS)

# The same tests on the cluster in memory, so that it cannot come to differ from the real one.
IN_MEMORY_TESTS := $(patsubst %,tests/cluster/test_%.py,controllers deletion diff_release ensure ignoring lifecycle \
	reused_nulls trial values_report)

test-cluster-in-memory: $(CLUSTER_NEEDS) test-build
	CHARTHOUSE_TEST_IN_MEMORY=target/debug/examples/serve_memory $(KUBERNETES)/python -m pytest --quiet --numprocesses 3 \
		-m "not exhaustive and not needs_server" $(IN_MEMORY_TESTS)

test-cluster-exhaustive: $(CLUSTER_NEEDS)
	$(CLUSTER_PYTEST) -m exhaustive $(CLUSTER_TESTS)

# CHART_COUNT=5 takes a quick slice of the thirty charts. Each file has its own cluster, as uninstalls leave CRDs.
test-cluster-corpus: $(CLUSTER_NEEDS)
	CHARTS=$(CHARTS) $(CLUSTER_PYTEST) tests/cluster/corpus_charts.py
	CHARTS=$(CHARTS) $(CLUSTER_PYTEST) tests/cluster/corpus_diffs.py

bench-cluster: $(CLUSTER_NEEDS)
	$(ON_CLUSTER) tests/cluster/bench.py $(CHARTHOUSE)

# One process manages 50 releases, and must leak nothing.
soak: cluster-tools
	cargo build --locked --workspace --profile $(PROFILE:quick=dev) --example soak
	$(ON_CLUSTER) tests/cluster/soak.py $(BUILT:%/quick=%/debug)/examples/soak $(SOAK_SECONDS)

tools:: cluster-tools
test:: test-cluster test-cluster-in-memory
test-corpus:: test-cluster-exhaustive test-cluster-corpus
bench:: bench-cluster
