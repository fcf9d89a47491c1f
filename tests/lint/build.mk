# Lint and diff on real charts. CHARTHOUSE names another build than the release one.

CHECKER := $(or $(CHARTHOUSE),target/release/charthouse)
CHECKER_NEEDS := helm-tool python-tools $(if $(CHARTHOUSE),,build)

.PHONY: lint-check kubernetes-schemas test-lint-corpus test-check-corpus bench-lint

lint-check: python-tools
	$(PYTHON) -m mypy --strict core/check/generate_schemas.py tests/cluster/lint_corpus.py

kubernetes-schemas: python-tools
	$(PYTHON) core/check/generate_schemas.py

test-lint-corpus: cluster-tools $(CHECKER_NEEDS)
	$(ON_CLUSTER) tests/cluster/lint_corpus.py $(CHECKER) $(CHARTS)

test-check-corpus: $(CHECKER_NEEDS)
	CHARTS=$(CHARTS) CHARTHOUSE=$(CHECKER) $(PYTHON) -m pytest --quiet tests/lint/real_charts.py

bench-lint: $(CHECKER_NEEDS) target/measure
	$(PYTHON) tests/bench/lint.py target/measure $(CHECKER) $(CHARTS)

lint:: lint-check
test-corpus:: test-lint-corpus test-check-corpus
bench:: bench-lint
