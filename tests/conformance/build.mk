# Comparisons with the Helm binary.

COMPARE := $(PYTHON) tests/conformance/run.py --diff target/release/charthouse

.PHONY: lint-conformance test-conformance test-corpus-template test-corpus-folders test-corpus-notes

lint-conformance: python-tools
	$(PYTHON) -m mypy --strict tests/conformance

test-conformance: helm-tool python-tools build
	$(PYTHON) tests/conformance/generate_values.py 40 > target/generated-values.jsonl
	$(COMPARE) tests/conformance/expressions/*.tpl tests/conformance/probes/*.jsonl target/generated-values.jsonl

test-corpus-template: helm-tool python-tools build
	$(COMPARE) $(CHARTS)

test-corpus-folders: helm-tool python-tools build
	$(COMPARE) $(CHARTS) --unpacked

test-corpus-notes: helm-tool python-tools build
	$(COMPARE) $(CHARTS) --notes

lint:: lint-conformance
test:: test-conformance
test-corpus:: test-corpus-template test-corpus-folders test-corpus-notes
