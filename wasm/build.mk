# The npm package. It needs Node 20 or later; its tests also need Chromium, on PATH or named in CHROMIUM.

WASM_RUST := $(TOOLS)/wasm/bin
WASM_CARGO := PATH="$(WASM_RUST):$$PATH" CARGO_TARGET_DIR=target/wasm-build \
	CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C link-arg=-zstack-size=8388608 \
	--remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)=cargo" cargo
WASM_TARGET := --locked --package charthouse-wasm --target wasm32-unknown-unknown
WASM_MODULE := target/wasm-build/wasm32-unknown-unknown/wasm/charthouse_wasm.wasm
WASM_GENERATE := --locked --manifest-path wasm/generate/Cargo.toml --target-dir target/wasm-generate
NPM_BIN := $(CURDIR)/wasm/node_modules/.bin
NPM_PACKAGE := wasm/package
NPM_GLUE := $(NPM_PACKAGE)/src/generated
NPM_NEEDS := npm-package $(COMMAND)

.PHONY: wasm-tools npm-package chromium lint-npm test-npm bench-npm dist-npm FORCE

wasm-tools:
	@$(INSTALL) $(TOOLS)/wasm rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
	@$(INSTALL) $(TOOLS)/tzdata tzdata=2026c

wasm/node_modules/.package-lock.json: wasm/package-lock.json
	cd wasm && npm ci --silent

chromium:
	@command -v $(or $(CHROMIUM),chromium) >/dev/null || \
		{ echo "Chromium is missing: install it (apt-get install chromium), or name it in CHROMIUM" >&2; exit 1; }

# Every pure crate is in the module, so this also shows that they build for wasm32.
$(WASM_MODULE): FORCE | wasm-tools
	$(WASM_CARGO) build $(WASM_TARGET) --profile wasm

$(NPM_GLUE)/charthouse.js: $(WASM_MODULE) wasm/generate/src/main.rs
	cargo run --quiet $(WASM_GENERATE) -- $(WASM_MODULE) $(NPM_GLUE)

npm-package: $(NPM_GLUE)/charthouse.js wasm/node_modules/.package-lock.json
	rm -rf $(NPM_PACKAGE)/dist
	$(NPM_BIN)/tsc --project $(NPM_PACKAGE)
	mkdir $(NPM_PACKAGE)/dist/generated
	cp $(NPM_GLUE)/charthouse.js $(NPM_GLUE)/charthouse.d.ts $(NPM_PACKAGE)/dist/generated/
	cp $(NPM_GLUE)/charthouse_bg.wasm $(NPM_PACKAGE)/dist/charthouse.wasm
	cp LICENSE $(NPM_PACKAGE)/
	node wasm/scripts/pack-zones.js $(TOOLS)/tzdata/share/zoneinfo > $(NPM_PACKAGE)/dist/zones.json

lint-npm: npm-package
	$(WASM_CARGO) clippy $(WASM_TARGET) -- -D warnings
	cargo fmt --check --manifest-path wasm/generate/Cargo.toml
	cd wasm && $(NPM_BIN)/biome ci --error-on-warnings . ../examples/javascript ../tests/bindings/drivers

test-npm: $(NPM_NEEDS) chromium
	node wasm/scripts/check-size.js charthouse.wasm 1200000 $(NPM_PACKAGE)/dist/charthouse.wasm
	node --test --test-reporter=spec wasm/tests/package/*.test.js

bench-npm: npm-package
	cargo build --quiet --release --locked --package charthouse-wasm --example time_renders
	node wasm/bench/against-native.js target/release/examples/time_renders $(CHARTS)

dist-npm: npm-package
	mkdir -p $(DIST)
	npm pack --silent --pack-destination $(DIST) ./$(NPM_PACKAGE)

tools:: wasm-tools wasm/node_modules/.package-lock.json
lint:: lint-npm
test:: test-npm
bench:: bench-npm
dist:: dist-npm
