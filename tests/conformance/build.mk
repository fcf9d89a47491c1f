# Comparisons with the Helm binary.

COMPARE := $(PYTHON) tests/conformance/run.py --diff $(CHARTHOUSE)

.PHONY: lint-conformance test-conformance test-corpus-template test-corpus-folders test-corpus-notes test-random

lint-conformance: python-tools
	$(PYTHON) -m mypy --strict tests/conformance

test-conformance: helm-tool python-tools $(COMMAND)
	$(COMPARE) tests/conformance/expressions/*.tpl tests/conformance/probes/*.jsonl \
		--random-templates 1000 --random-yaml 500 --random-trees 40

# PROBES names further files of probes.
test-corpus-template: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(CHARTS) $(PROBES)

test-corpus-folders: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(CHARTS) --unpacked

test-corpus-notes: helm-tool python-tools $(COMMAND)
	$(COMPARE) $(CHARTS) --notes

# SEED=100000 gives other cases.
test-random: helm-tool python-tools $(COMMAND)
	$(COMPARE) --seed $(or $(SEED),0) --random-templates 36000 --random-yaml 12000 --random-trees 500 \
		--random-overrides 1500 --charts $(CHARTS)

lint:: lint-conformance
test:: test-conformance
test-corpus:: test-corpus-template test-corpus-folders test-corpus-notes
