# `make fuzz` needs cargo-fuzz and a C++ compiler. What it learns stays in target/fuzz/ for the next run.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 600
# The parsers are safe Rust, so overflow checks find more than a sanitizer would, and stable Rust will do.
FUZZ_RUN := CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_STRIP=false cargo fuzz run --fuzz-dir tests/fuzz \
	--features libfuzzer --sanitizer none --debug-assertions --codegen-units 8 --target-dir target/fuzz/build

.PHONY: fuzz test-stretched lint-fuzz

fuzz: python-tools
	$(PYTHON) tests/fuzz/seeds.py target/fuzz/inputs
	for target in $(FUZZ_TARGETS); do $(FUZZ_RUN) $$target target/fuzz/inputs/$$target -- -timeout=10 -max_len=8192 \
		-max_total_time=$(FUZZ_SECONDS) -artifact_prefix=target/fuzz/$$target- || exit; done

test-stretched: python-tools $(COMMAND)
	$(PYTHON) tests/fuzz/stretch.py $(CHARTHOUSE) $(or $(SEED),0) $(or $(CASES),10000) target/fuzz/stretched

lint-fuzz: python-tools
	$(PYTHON) -m mypy --strict tests/fuzz

lint:: lint-fuzz
