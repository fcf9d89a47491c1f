# The types of Go, Python and TypeScript, and docs/reference.md, from those of core/model.

.PHONY: generate lint-generated

generate: python-tools
	$(PYTHON) bindings/generate/generate.py

lint-generated: python-tools
	$(PYTHON) bindings/generate/generate.py --check
	$(PYTHON) -m mypy --strict bindings/generate
	cargo clippy --quiet --locked --package charthouse-model --features schema --all-targets -- -D warnings

lint:: lint-generated
