# The npm package and the preview page. They need Node 20 or later; their tests also need Chromium, on PATH or named in
# CHROMIUM.

# The crate is empty on other targets, so Clippy reads it here, as it compiles: a run of its own would check every
# dependency again. Every pure crate is in the module, so this also shows that they build for wasm32.
WASM_BUILD := PATH="$(TOOLS)/wasm/bin:$$PATH" RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=--no-deps \
	CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C link-arg=-zstack-size=8388608 \
	--remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)=cargo" \
	cargo rustc --quiet --locked --package charthouse-wasm --lib --target wasm32-unknown-unknown --profile wasm \
	--target-dir target/wasm-build -- -D warnings -C link-arg=--emit-relocs
WASM_MODULE := target/wasm-build/wasm32-unknown-unknown/wasm/charthouse_wasm.wasm
WASM_FEATURES := $(addprefix --enable-,bulk-memory multivalue nontrapping-float-to-int reference-types simd)
BINARYEN := $(TOOLS)/binaryen/bin
# Higher levels take far longer, and their inlining makes the gzipped module larger.
WASM_SHRINK := $(BINARYEN)/wasm-opt $(WASM_FEATURES) -O1 --reorder-functions-by-name
# Takes a part's name, the module to take it from, the prefix of the exports that it needs there, and more flags.
define split_off
$(BINARYEN)/wasm-split $(WASM_FEATURES) $(@D)/$2.wasm --split-funcs @$(@D)/$1-functions.txt --export-prefix $3 $4 \
	--debuginfo -o1 $(@D)/without-$1.wasm -o2 $(@D)/$1-part.wasm
$(WASM_SHRINK) $(@D)/$1-part.wasm -o $(@D)/$1.wasm
cat $(@D)/$1-data.bin >> $(@D)/$1.wasm
endef
NPM_BIN := $(CURDIR)/wasm/node_modules/.bin
NPM_MODULES := wasm/node_modules/.package-lock.json
NPM_PACKAGE := wasm/package
NPM_GLUE := $(NPM_PACKAGE)/src/generated

.PHONY: wasm-tools npm-package chromium lint-npm test-npm bench-npm dist-npm FORCE
.PHONY: preview dist-preview lint-preview test-preview test-preview-corpus test-preview-firefox bench-preview

wasm-tools:
	@$(INSTALL) $(TOOLS)/wasm rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
	@$(INSTALL) $(TOOLS)/binaryen binaryen=121
	@$(INSTALL) $(TOOLS)/tzdata tzdata=2026c

$(NPM_MODULES): wasm/package-lock.json
	cd wasm && npm ci --silent

chromium:
	@command -v $(or $(CHROMIUM),chromium) >/dev/null || \
		{ echo "Chromium is missing: install it (apt-get install chromium), or name it in CHROMIUM" >&2; exit 1; }

$(WASM_MODULE): FORCE | wasm-tools
	$(WASM_BUILD)

$(NPM_GLUE)/charthouse.wasm: $(WASM_MODULE) $(wildcard wasm/generate/src/*.rs)
	cargo run --quiet --locked --manifest-path wasm/generate/Cargo.toml --target-dir target/wasm-generate -- $(WASM_MODULE) $(@D)
	$(call split_off,jinja,charthouse_bg,%)
	$(call split_off,unittest,without-jinja,=,--no-placeholders)
	$(call split_off,lint,without-unittest,+,--no-placeholders)
	$(WASM_SHRINK) $(@D)/without-lint.wasm -o $@

npm-package: $(NPM_GLUE)/charthouse.wasm $(NPM_MODULES)
	rm -rf $(NPM_PACKAGE)/dist
	$(NPM_BIN)/tsc --project $(NPM_PACKAGE)
	mkdir $(NPM_PACKAGE)/dist/generated
	cp $(NPM_GLUE)/charthouse.js $(NPM_GLUE)/charthouse.d.ts $(NPM_PACKAGE)/dist/generated/
	cp $(NPM_GLUE)/charthouse.wasm $(NPM_GLUE)/jinja.wasm $(NPM_GLUE)/unittest.wasm $(NPM_PACKAGE)/dist/
	{ cat core/check/src/lint/kubernetes/bundle.txt; printf 'code '; base64 < $(NPM_GLUE)/lint.wasm | tr -d '\n'; } \
		> $(NPM_PACKAGE)/dist/kubernetes-schemas.txt
	cp LICENSE $(NPM_PACKAGE)/
	node wasm/scripts/pack-zones.js $(TOOLS)/tzdata/share/zoneinfo > $(NPM_PACKAGE)/dist/zones.json

lint-npm: npm-package
	cargo fmt --check --manifest-path wasm/generate/Cargo.toml
	cd wasm && $(NPM_BIN)/biome ci --error-on-warnings . ../examples/javascript ../tests/bindings/drivers

test-npm: npm-package $(COMMAND) chromium
	node wasm/scripts/check-size.js charthouse.wasm 1120000 $(NPM_PACKAGE)/dist/charthouse.wasm
	node --test --test-reporter=spec --test-concurrency=2 wasm/tests/package/*.test.js

bench-npm: npm-package $(COMMAND)
	cc -O2 -I ffi/include wasm/bench/time_renders.c $(dir $(CHARTHOUSE))libcharthouse.a -lm -ldl -lpthread -o target/time_renders
	node wasm/bench/against-native.js target/time_renders $(CHARTS)

dist-npm: npm-package
	mkdir -p $(DIST)
	npm pack --silent --pack-destination $(DIST) ./$(NPM_PACKAGE)

dist-preview: npm-package
	node wasm/preview/build.js $(DIST)/preview

preview: dist-preview
	node wasm/scripts/serve.js $(DIST)/preview $(or $(PORT),8080)

lint-preview: npm-package
	$(NPM_BIN)/tsc --project wasm/preview
	$(NPM_BIN)/tsc --project wasm/preview/tsconfig.service-worker.json

test-preview: dist-preview chromium
	node --test --test-reporter=spec --test-concurrency=2 wasm/tests/preview/*.test.js

test-preview-corpus: npm-package
	node wasm/tests/preview/relations.corpus.js $(CHARTS)

test-preview-firefox: dist-preview
	@command -v $(or $(FIREFOX),firefox-esr) >/dev/null || \
		{ echo "Firefox is missing: install it (apt-get install firefox-esr), or name it in FIREFOX" >&2; exit 1; }
	node --test --test-reporter=spec wasm/tests/preview/firefox.js

bench-preview: dist-preview chromium
	node wasm/bench/preview.js $(CHARTS)

tools:: wasm-tools $(NPM_MODULES)
lint:: lint-npm lint-preview
test:: test-npm test-preview
test-corpus:: test-preview-corpus
bench:: bench-npm bench-preview
dist:: dist-npm dist-preview
