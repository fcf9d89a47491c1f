# Comparisons with the binaries of Helm 4 and Helm 3.

COMPARE := $(PYTHON) tests/conformance/run.py --diff $(CHARTHOUSE)
COMPARE_3 := $(COMPARE) --helm $(TOOLS)/helm-3/bin/helm
OWN_CASES := tests/conformance/expressions/*.tpl tests/conformance/probes/*.jsonl
RANDOM_CASES = --seed $(or $(SEED),0) --random-templates 36000 --random-yaml 12000 --random-trees 500 \
	--random-overrides 1500 --charts $(CHARTS)

.PHONY: lint-conformance test-conformance test-corpus-template test-corpus-folders test-corpus-notes test-random
.PHONY: test-schema-suite

lint-conformance: python-tools
	$(PYTHON) -m mypy --strict tests/conformance

# The two versions share their libraries, so Helm 3 gets the cases about what is Helm's own.
test-conformance: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(OWN_CASES) --random-templates 1000 --random-yaml 500 --random-trees 40
	$(COMPARE_3) tests/conformance/expressions/objects.tpl tests/conformance/probes/versions.jsonl \
		--random-templates 200 --random-trees 40

# PROBES names further files of probes. With EVERY=10, Helm 3 gets every tenth case.
test-corpus-template: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(CHARTS) $(PROBES)
	$(COMPARE_3) $(CHARTS) $(PROBES) $(OWN_CASES) --every $(or $(EVERY),1)

test-corpus-folders: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(CHARTS) --unpacked

test-corpus-notes: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(CHARTS) --notes

# SEED=100000 gives other cases.
test-random: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(RANDOM_CASES)
	$(COMPARE_3) $(RANDOM_CASES)

# SCHEMA_SUITE is a checkout of json-schema-org/JSON-Schema-Test-Suite.
test-schema-suite: helm-tool python-tools $(COMMAND)
	$(PYTHON) tests/conformance/schema_suite.py --tool $(CHARTHOUSE) --helm $(TOOLS)/helm-4/bin/helm \
		$(or $(SCHEMA_SUITE),$(error name the suite's folder, as in SCHEMA_SUITE=path/to/JSON-Schema-Test-Suite))

lint:: lint-conformance
test:: test-conformance
test-corpus:: test-corpus-template test-corpus-folders test-corpus-notes
