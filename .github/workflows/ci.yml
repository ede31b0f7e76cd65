name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The tests expect Debian 12's Mesa.
  all-checks:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: rustup target add x86_64-pc-windows-gnu aarch64-apple-darwin
      - run: .ci/run

  # As examples/shaders.yml does for a user's cases.
  examples:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, driver: default }
          - { os: windows-latest, driver: reference }
          - { os: macos-latest, driver: reference }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Install llvmpipe
        if: runner.os == 'Linux'
        run: .ci/install-packages libegl1 libegl-mesa0 libgl1-mesa-dri
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 run --locked --release -- test --driver ${{ matrix.driver }} --html report
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: report-${{ matrix.os }}
          path: report
