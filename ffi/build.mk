# libcharthouse, as the tests and benchmarks of this machine use it. pack/build.mk makes its packages.

STAGE := target/stage

.PHONY: c-library header lint-c test-without-native

c-library: build
	@mkdir -p $(STAGE)
	ffi/slim-archive $(BUILT)/libcharthouse.a $(STAGE)/libcharthouse.a
	@cp --remove-destination $(BUILT)/libcharthouse.so $(STAGE)/

header:
	UPDATE_HEADER=1 cargo test --quiet --workspace --test header

lint-c:
	cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I ffi/include $$(git ls-files '*.c' ':!bindings/go')
	c++ -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ ffi/include/charthouse.h

# It shares the dev build's dependencies, and leaves that build's libraries in place.
test-without-native:
	CARGO_BUILD_BUILD_DIR=target cargo build --quiet --locked --package charthouse-ffi --no-default-features \
		--target-dir target/without-native
	cargo tree --locked --package charthouse-ffi --no-default-features --edges normal --prefix none >target/ffi-crates
	! grep -E '^(kube|tokio)' target/ffi-crates

lint:: lint-c
test:: test-without-native
