# Tests against a real etcd, API server and controller manager. CHARTHOUSE names another build than the release one,
# and CLUSTER_TESTS other arguments for pytest.

KUBERNETES := $(TOOLS)/kubernetes/bin
ON_CLUSTER := TOOLS=$(TOOLS) $(KUBERNETES)/python tests/cluster/control_plane.py $(KUBERNETES)/python
CLUSTER_TESTS ?= tests/cluster
CLUSTER_NEEDS := cluster-tools $(if $(CHARTHOUSE),,build)

.PHONY: cluster-tools test-cluster test-cluster-corpus bench-cluster

cluster-tools: helm-tool
	@$(INSTALL) $(TOOLS)/kubernetes kubernetes-server=1.34 kubernetes-client=1.34 etcd=3 openssl=3 \
		python=3.12 pytest=9 pytest-xdist=3
	@$(INSTALL) $(TOOLS)/helm3 kubernetes-helm=3.19.0

# The tests mostly wait for the cluster, so more of them than there are cores run at once.
test-cluster: $(CLUSTER_NEEDS)
	$(ON_CLUSTER) -m pytest --quiet --numprocesses 6 --dist worksteal $(CLUSTER_TESTS)

# CHART_COUNT=5 takes a quick slice of the thirty charts.
test-cluster-corpus: $(CLUSTER_NEEDS)
	CHARTS=$(CHARTS) $(ON_CLUSTER) -m pytest --quiet --numprocesses 5 --dist worksteal tests/cluster/corpus_charts.py

bench-cluster: $(CLUSTER_NEEDS)
	$(ON_CLUSTER) tests/cluster/bench.py $(or $(CHARTHOUSE),target/release/charthouse)

test:: test-cluster
test-corpus:: test-cluster-corpus
bench:: bench-cluster
