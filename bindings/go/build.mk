# The Go module. It needs Go 1.24 or later, and a C compiler.

GO_MODULES := bindings/go examples/go examples/go/restconfig tests/bindings/drivers/go

.PHONY: go-library lint-go test-go

bindings/go/charthouse.h: ffi/include/charthouse.h pack/go_module.py | bindings-tools
	$(PACK) go-header --into bindings/go

go-library: c-library bindings/go/charthouse.h
	$(PACK) go-archive --from $(STAGE) --into bindings/go

# The benchmark's module is vetted where it is built, as Helm's SDK takes minutes to compile.
lint-go: bindings/go/charthouse.h
	! gofmt -l $$(git ls-files '*.go') | grep .
	for module in $(GO_MODULES); do go -C $$module vet -tags cluster ./... || exit; done

test-go: go-library
	go -C bindings/go test -race -count=1 ./...
	go -C bindings/go test -count=1 -run MemoryIsFlat -v

lint:: lint-go
test:: test-go
