# Whole runs of the command beside Helm's.

.PHONY: lint-bench bench-template bench-floor bench-limits bench-python bench-scale link-order

target/measure: tests/bench/measure.c
	mkdir -p target
	$(CC) -std=c11 -O2 -Wall -Wextra -Werror $< -o $@

lint-bench: python-tools target/measure
	MYPYPATH=bindings/python/src $(PYTHON) -m mypy --strict $(wildcard tests/bench/*.py)

bench-template: helm-tool python-tools $(COMMAND) target/measure
	$(PYTHON) tests/bench/template.py target/measure $(CHARTHOUSE) $(CHARTS)

# The floor is linked as the command is.
bench-floor: python-tools $(COMMAND) target/measure
	cargo rustc --quiet --release --locked --package charthouse-floor -- -C target-feature=+crt-static -C relocation-model=static
	$(PYTHON) tests/bench/floor.py target/measure target/release/floor $(CHARTHOUSE) $(CHARTS)

bench-limits: helm-tool python-tools $(COMMAND)
	$(PYTHON) -m pytest --quiet --durations 3 tests/test_limits.py

bench-python: python-package
	PYTHONPATH=$(STAGE)/python $(BINDINGS_TOOLS)/python tests/bench/from_python.py \
		$(CHARTS)/prometheus--kube-prometheus-stack/chart.tgz

bench-scale: python-tools $(COMMAND) target/measure
	$(PYTHON) tests/bench/scale.py target/measure $(CHARTHOUSE)

link-order: python-tools
	CHARTHOUSE_LINK_MAP=$(CURDIR)/target/charthouse.map cargo build --quiet --release --locked
	$(PYTHON) tests/bench/link_order.py target/charthouse.map target/release/charthouse $(CHARTS) > target/link-order.ld
	mv target/link-order.ld bindings/cli/

lint:: lint-bench
bench:: bench-template bench-floor bench-limits bench-python bench-scale
