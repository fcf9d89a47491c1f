# Lint and diff on real charts.

CHECKER_NEEDS := helm-tool python-tools $(COMMAND)

.PHONY: lint-check kubernetes-schemas test-lint-corpus test-check-corpus bench-lint

lint-check: python-tools
	$(PYTHON) -m mypy --strict core/check/generate_schemas.py tests/cluster/lint_corpus.py

kubernetes-schemas: python-tools
	$(PYTHON) core/check/generate_schemas.py

test-lint-corpus: cluster-tools $(CHECKER_NEEDS)
	$(ON_CLUSTER) tests/cluster/lint_corpus.py $(CHARTHOUSE) $(CHARTS)

test-check-corpus: $(CHECKER_NEEDS)
	CHARTS=$(CHARTS) $(PYTHON) -m pytest --quiet tests/lint/real_charts.py

bench-lint: $(CHECKER_NEEDS) target/measure
	$(PYTHON) tests/bench/lint.py target/measure $(CHARTHOUSE) $(CHARTS)

lint:: lint-check
test-corpus:: test-lint-corpus test-check-corpus
bench:: bench-lint
