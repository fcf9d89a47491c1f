# Runs the packages of each platform that this machine can run, or of those in TARGET. docs/platforms.md lists the
# programs that it needs. With EVERY=10, each gets every tenth case of the corpus.

.PHONY: test-platforms

test-platforms: dist-all cluster-tools $(COMMAND)
	PACKED=$(PACKED) PLATFORMS="$(PLATFORMS)" CHARTS=$(CHARTS) EVERY=$(or $(EVERY),1) \
		$(ON_CLUSTER) -m pytest --quiet $(or $(PLATFORM_TESTS),tests/platforms/*_checks.py)
