# The programs that call `helm`, run with the command in its place. The files are not named test_*, so that
# `test-cluster` runs without those programs.

CALLERS := $(TOOLS)/callers
PYHELM := pyhelm3==0.5.8

.PHONY: caller-tools test-callers

# Compiling all of Ansible's collections would take most of the time.
caller-tools:
	@MAMBA_COMPILE_PYC=false $(INSTALL) $(CALLERS) helmfile=1.5.2 kustomize=5.8.1 ansible=13.4.0 python=3.12 pip
	@[ -f "$(CALLERS)/.$(PYHELM)" ] || { $(CALLERS)/bin/python -m pip install --quiet --no-compile \
		--root-user-action=ignore $(PYHELM) && touch "$(CALLERS)/.$(PYHELM)"; }

test-callers: caller-tools cluster-tools $(COMMAND)
	$(ON_CLUSTER) -m pytest --quiet --numprocesses 3 --dist worksteal tests/cluster/callers/*_checks.py

tools:: caller-tools
test:: test-callers
