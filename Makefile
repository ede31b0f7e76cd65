# Each target installs the Debian or Ubuntu packages that it lacks.

RUN_PACKAGES := gcc libc6-dev libegl1 libegl-mesa0 libgl1-mesa-dri
TEST_PACKAGES := $(RUN_PACKAGES) libegl-dev libgl-dev libgl1 libglx-mesa0 xvfb xauth xdotool \
	libx11-6 libx11-xcb1 libxcursor1 libxi6 libxrandr2 libxrender1 libxkbcommon0 libxkbcommon-x11-0 \
	weston
NEW_MESA := 26.2.3
NEW_MESA_PREFIX ?= $(CURDIR)/target/mesa-$(NEW_MESA)

.PHONY: run conformance bench test test-mesas test-generated test-browser test-windows check-macos

# Runs the example cases in glsl/ against golden/.
run:
	@.ci/install-packages $(RUN_PACKAGES)
	cargo run --locked -- test

test:
	@.ci/install-packages $(TEST_PACKAGES)
	cargo test --locked

# The tests of a real driver update: from Debian 12's Mesa, which caps loops, to conda-forge's.
test-mesas: $(NEW_MESA_PREFIX)/share/glvnd/egl_vendor.d/50_mesa.json
	@.ci/install-packages $(RUN_PACKAGES)
	NEW_MESA_PREFIX='$(NEW_MESA_PREFIX)' cargo test --locked --test it -- --ignored mesa

$(NEW_MESA_PREFIX)/share/glvnd/egl_vendor.d/50_mesa.json:
	@command -v micromamba >/dev/null || { echo "micromamba must be on PATH, to fetch Mesa $(NEW_MESA)" >&2; exit 1; }
	micromamba create --yes --quiet --prefix '$(NEW_MESA_PREFIX)' --override-channels --channel conda-forge mesalib=$(NEW_MESA)

# Ten minutes of random shaders, on the reference executor and on the driver.
test-generated:
	@.ci/install-packages $(RUN_PACKAGES)
	cargo test --locked --lib -- --ignored --nocapture ten_minutes

# The HTML report in Chromium, and the JSON Schema in Taplo. It stands apart from `test` because
# Ubuntu has Chromium only as a snap.
test-browser:
	@.ci/install-packages $(RUN_PACKAGES) chromium
	@command -v npm >/dev/null || .ci/install-packages npm
	cd tests/browser && npm ci && npm run lint
	cargo test --locked --test it -- --ignored html:: manual::

# The Windows build, under Wine.
test-windows:
	@.ci/install-packages $(TEST_PACKAGES) gcc-mingw-w64-x86-64-win32 wine wine64
	.ci/test-windows $(ARGS)

# Whether the crate compiles for macOS. Nothing is linked, so `true` stands in for Apple's tools.
check-macos:
	CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true SDKROOT=/ \
		.ci/cross aarch64-apple-darwin check

# piglit's compute tests, against the verdicts of piglit's own runner. The package takes 2 GB.
# ARGS=--sanitize runs them under the sanitizer too. The last script judges the GLSL front end.
conformance:
	@.ci/install-packages $(RUN_PACKAGES) piglit python3 glslang-tools libopengl0
	cargo build --locked --release
	python3 scripts/conformance.py target/release/glassay $(ARGS)
	python3 scripts/capture_conformance.py target/release/glassay $(ARGS)
	python3 scripts/front_end.py target/release/glassay

# glassay beside its peers. ARGS names rows; ARGS=--help lists them.
bench: target/peers/installed
	@.ci/install-packages $(RUN_PACKAGES) piglit apitrace libegl-dev libgl-dev mpv xvfb xauth
	target/peers/bin/python scripts/bench.py $(ARGS)

target/peers/installed: benches/requirements.txt
	@.ci/install-packages python3-venv
	/usr/bin/python3 -m venv target/peers
	target/peers/bin/pip install --quiet --requirement $<
	touch $@
