# 1,000 renders of one chart with different values, in one call on each native surface.

BATCH_CHARTS := kubernetes--ingress-nginx bitnami--postgresql prometheus--kube-prometheus-stack
BATCH_PROGRAMS := $(CURDIR)/target/batch

.PHONY: lint-batch bench-batch

lint-batch: python-tools bindings/go/charthouse.h
	MYPYPATH=bindings/python/src $(PYTHON) -m mypy --strict tests/bench/batch
	go -C tests/bench/batch/go vet

bench-batch: go-library python-package
	rm -rf $(BATCH_PROGRAMS) # Go does not see that the archive has changed.
	go -C tests/bench/batch/go build -o $(BATCH_PROGRAMS)/go
	cc -O2 -I ffi/include tests/bench/batch/batch.c $(STAGE)/libcharthouse.a -lm -ldl -lpthread -o $(BATCH_PROGRAMS)/c
	cargo build --quiet --locked --workspace --bin batch $(if $(filter release,$(PROFILE)),--release)
	cp target/$(if $(filter release,$(PROFILE)),release,debug)/batch $(BATCH_PROGRAMS)/rust
	PYTHONPATH=$(STAGE)/python $(BINDINGS_TOOLS)/python tests/bench/batch/compare.py $(BATCH_PROGRAMS) $(CHARTHOUSE) \
		$(BATCH_CHARTS:%=$(CHARTS)/%/chart.tgz)

lint:: lint-batch
bench:: bench-batch
