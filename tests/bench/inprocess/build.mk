# A loaded chart's render through the Go binding, beside Helm's SDK.

INPROCESS_CHARTS := kubernetes--ingress-nginx bitnami--postgresql argo--argo-cd bitnami--grafana-mimir \
	prometheus--kube-prometheus-stack

.PHONY: bench-inprocess bench-threads

bench-inprocess: go-library
	go -C tests/bench/inprocess vet
	@rm -f target/inprocess # Go does not see that the archive has changed.
	go -C tests/bench/inprocess build -o $(CURDIR)/target/inprocess
	target/inprocess $(INPROCESS_CHARTS:%=$(CHARTS)/%/chart.tgz)

# Go's runtime takes a share of the second core, so the library's own scaling is measured from C.
bench-threads: c-library
	cc -O2 -I ffi/include tests/bench/threads.c $(STAGE)/libcharthouse.a -lm -ldl -lpthread -o target/threads
	target/threads $(INPROCESS_CHARTS:%=$(CHARTS)/%/chart.tgz)

bench:: bench-inprocess bench-threads
