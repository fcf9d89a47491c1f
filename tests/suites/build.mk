# `charthouse unittest` beside helm-unittest.

# For `test-suites-corpus` and `bench-suites`: a folder of archives, each of a chart with its suites.
SUITES ?= $(or $(wildcard ../shared/suites),$(error name a folder of charts with suites, as in SUITES=path/to/suites))
SUITE_NEEDS := unittest-tool python-tools $(COMMAND)

.PHONY: unittest-tool lint-suites test-suites test-suites-corpus bench-suites

# After Helm, whose compiled libraries it shares.
unittest-tool: helm-tool
	@tests/tools/build-helm-unittest $(TOOLS) 1.1.2 $(HELM_RELEASES)

lint-suites: python-tools
	$(PYTHON) -m mypy --strict tests/suites/public.py

test-suites: $(SUITE_NEEDS)
	$(PYTHON) -m pytest --quiet --numprocesses auto tests/suites

test-suites-corpus: $(SUITE_NEEDS)
	$(PYTHON) tests/suites/public.py $(SUITES) $(MUTANTS)

bench-suites: $(SUITE_NEEDS) target/measure
	$(PYTHON) tests/bench/suites.py target/measure $(CHARTHOUSE) $(TOOLS)/helm-unittest/bin/helm-unittest $(SUITES)

tools:: unittest-tool
lint:: lint-suites
test:: test-suites
test-corpus:: test-suites-corpus
bench:: bench-suites
