# Tests against docker-registry and web servers on loopback. They need docker-registry, htpasswd and gpg.

.PHONY: test-source test-source-bindings bench-source

test-source: helm-tool python-tools $(COMMAND)
	$(PYTHON) -m pytest --quiet --numprocesses auto tests/source

# The file is not named test_*, so that `test-source` runs without the packages.
test-source-bindings: helm-tool python-package
	PYTHONPATH=$(STAGE)/python $(BINDINGS_TOOLS)/python -m pytest --quiet tests/source/library_checks.py

bench-source: helm-tool python-tools $(COMMAND) target/measure
	PYTHONPATH=tests $(PYTHON) tests/source/bench.py target/measure $(CHARTHOUSE)

test:: test-source test-source-bindings
bench:: bench-source
