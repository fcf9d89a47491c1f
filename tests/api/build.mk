# The public API of each surface, as text. `make api-snapshot` accepts a change to it.

API_NEEDS := python-package npm-package
ON_API = PYTHONPATH=$(STAGE)/python $(BINDINGS_TOOLS)/python

.PHONY: api-snapshot test-api

api-snapshot: $(API_NEEDS)
	$(ON_API) tests/api/describe.py

test-api: $(API_NEEDS)
	$(ON_API) -m pytest --quiet tests/api

test:: test-api
