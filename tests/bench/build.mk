# Whole runs of the command beside Helm's.

.PHONY: lint-bench bench-template bench-floor bench-limits bench-scale

target/measure: tests/bench/measure.c
	mkdir -p target
	$(CC) -std=c11 -O2 -Wall -Wextra -Werror $< -o $@

lint-bench: python-tools target/measure
	$(PYTHON) -m mypy --strict $(wildcard tests/bench/*.py)

bench-template: helm-tool python-tools $(COMMAND) target/measure
	$(PYTHON) tests/bench/template.py target/measure $(CHARTHOUSE) $(CHARTS)

bench-floor: python-tools $(COMMAND) target/measure
	cargo build --quiet --release --locked --package charthouse-floor
	$(PYTHON) tests/bench/floor.py target/measure target/release/floor $(CHARTHOUSE) $(CHARTS)

bench-limits: helm-tool python-tools $(COMMAND)
	$(PYTHON) -m pytest --quiet --durations 3 tests/test_limits.py

bench-scale: python-tools $(COMMAND) target/measure
	$(PYTHON) tests/bench/scale.py target/measure $(CHARTHOUSE)

lint:: lint-bench
bench:: bench-template bench-floor bench-limits bench-scale
