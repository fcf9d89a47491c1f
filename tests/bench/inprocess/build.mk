# A loaded chart's render through the Go binding, beside Helm's SDK.

INPROCESS_CHARTS := kubernetes--ingress-nginx bitnami--postgresql argo--argo-cd bitnami--grafana-mimir \
	prometheus--kube-prometheus-stack

.PHONY: bench-inprocess

bench-inprocess: go-library
	go -C tests/bench/inprocess vet
	@rm -f target/inprocess # Go does not see that the archive has changed.
	go -C tests/bench/inprocess build -o $(CURDIR)/target/inprocess
	target/inprocess $(INPROCESS_CHARTS:%=$(CHARTS)/%/chart.tgz)

bench:: bench-inprocess
