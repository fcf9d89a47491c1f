# Tests against docker-registry and web servers on loopback. They need docker-registry, htpasswd and gpg.

.PHONY: test-source bench-source

test-source: helm-tool python-tools $(COMMAND)
	$(PYTHON) -m pytest --quiet --numprocesses auto tests/source

bench-source: helm-tool python-tools $(COMMAND) target/measure
	$(PYTHON) tests/source/bench.py target/measure $(CHARTHOUSE)

test:: test-source
bench:: bench-source
