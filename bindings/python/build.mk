# The wheel. It is built and tested on the oldest Python that it supports.

BINDINGS_TOOLS := $(TOOLS)/bindings/bin

.PHONY: bindings-tools python-package lint-python test-python

bindings-tools:
	@$(INSTALL) $(TOOLS)/bindings python=3.11 hatchling=1 pytest=9 pkg-config=0.29

python-package: c-library bindings-tools
	rm -rf $(STAGE)/python $(STAGE)/wheel
	$(PACK) wheel --from $(STAGE) --into $(STAGE)/wheel
	$(BINDINGS_TOOLS)/python -m zipfile --extract $(STAGE)/wheel/*.whl $(STAGE)/python

lint-python: python-tools bindings-tools
	$(PYTHON) -m mypy --strict --exclude /test_ --python-executable $(BINDINGS_TOOLS)/python --python-version 3.11 \
		bindings/python/src bindings/python/hatch_build.py examples/python

test-python: python-package
	PYTHONPATH=$(STAGE)/python $(BINDINGS_TOOLS)/python -m pytest --quiet bindings/python/tests

tools:: bindings-tools
lint:: lint-python
test:: test-python
