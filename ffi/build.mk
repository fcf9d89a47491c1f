# libcharthouse. The C bundle, the wheel and the Go module all take it from one build.

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
PLATFORM := linux_$(subst x86_64,amd64,$(subst aarch64,arm64,$(shell uname -m)))
STAGE := target/stage
C_BUNDLE := charthouse-c-$(VERSION)-$(PLATFORM)

.PHONY: c-library header dist-c lint-c test-without-native

c-library: build
	@mkdir -p $(STAGE) $(DIST)
	ffi/slim-archive $(BUILT)/libcharthouse.a $(STAGE)/libcharthouse.a

header:
	UPDATE_HEADER=1 cargo test --quiet --workspace --test header

dist-c: c-library
	rm -rf $(STAGE)/$(C_BUNDLE)
	mkdir -p $(STAGE)/$(C_BUNDLE)/lib/pkgconfig
	cp -r ffi/include LICENSE $(STAGE)/$(C_BUNDLE)/
	cp $(BUILT)/libcharthouse.so $(STAGE)/libcharthouse.a $(STAGE)/$(C_BUNDLE)/lib/
	sed 's/@VERSION@/$(VERSION)/' ffi/charthouse.pc.in >$(STAGE)/$(C_BUNDLE)/lib/pkgconfig/charthouse.pc
	tar -czf $(DIST)/$(C_BUNDLE).tar.gz -C $(STAGE) $(C_BUNDLE)

lint-c:
	cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I ffi/include $$(git ls-files '*.c')
	c++ -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ ffi/include/charthouse.h

# It shares the dev build's dependencies, and leaves that build's libraries in place.
test-without-native:
	CARGO_BUILD_BUILD_DIR=target cargo build --quiet --locked --package charthouse-ffi --no-default-features \
		--target-dir target/without-native
	cargo tree --locked --package charthouse-ffi --no-default-features --edges normal --prefix none >target/ffi-crates
	! grep -E '^(kube|tokio)' target/ffi-crates

lint:: lint-c
test:: test-without-native
dist:: dist-c
