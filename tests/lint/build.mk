# Lint and diff on real charts.

CHECKER_NEEDS := helm-tool python-tools $(COMMAND)

.PHONY: lint-check kubernetes-schemas test-lint-corpus test-lint-values test-check-corpus bench-lint
.PHONY: test-lint-planted test-branches-corpus bench-branches

lint-check: python-tools
	$(PYTHON) -m mypy --strict core/check/generate_schemas.py tests/cluster/lint_corpus.py tests/lint/planted_values.py
	$(PYTHON) -m mypy --strict tests/lint/planted.py tests/cluster/branches_corpus.py

kubernetes-schemas: python-tools
	$(PYTHON) core/check/generate_schemas.py

test-lint-corpus: cluster-tools $(CHECKER_NEEDS)
	$(ON_CLUSTER) tests/cluster/lint_corpus.py $(CHARTHOUSE) $(CHARTS)

# EVERY=5 takes every fifth chart.
test-lint-values: python-tools $(COMMAND)
	$(PYTHON) tests/lint/planted_values.py $(CHARTHOUSE) $(CHARTS) --every $(or $(EVERY),1)

test-check-corpus: $(CHECKER_NEEDS)
	CHARTS=$(CHARTS) $(PYTHON) -m pytest --quiet tests/lint/real_charts.py

bench-lint: $(CHECKER_NEEDS) target/measure
	$(PYTHON) tests/bench/lint.py target/measure $(CHARTHOUSE) $(CHARTS)

# SEED draws other charts and other mistakes.
test-lint-planted: python-tools $(COMMAND)
	$(PYTHON) tests/lint/planted.py $(CHARTHOUSE) $(CHARTS) --seed $(or $(SEED),0)

test-branches-corpus: cluster-tools $(CHECKER_NEEDS)
	$(ON_CLUSTER) tests/cluster/branches_corpus.py $(CHARTHOUSE) $(CHARTS)

bench-branches: python-tools $(COMMAND)
	$(PYTHON) tests/bench/branches.py $(CHARTHOUSE) $(CHARTS)

lint:: lint-check
test-corpus:: test-lint-corpus test-lint-values test-check-corpus
bench:: bench-lint bench-branches
