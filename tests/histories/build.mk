# Seeded random histories on a real API server. README.md in this folder has the details.

HISTORIES ?= 1000
RUN_HISTORIES = TOOLS=$(TOOLS) PYTHONPATH=tests/cluster $(KUBERNETES)/python tests/histories/run.py $(CHARTHOUSE)

.PHONY: test-histories test-histories-slice

test-histories: cluster-tools $(COMMAND)
	$(RUN_HISTORIES) $(if $(SCRIPT),--replay $(SCRIPT),--count $(HISTORIES) --seed $(or $(SEED),0)) $(HISTORY_FLAGS)

test-histories-slice: cluster-tools $(COMMAND)
	$(RUN_HISTORIES) --count 50

test:: test-histories-slice
