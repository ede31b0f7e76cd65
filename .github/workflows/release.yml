# A tag such as v0.2.0 makes a draft release, with a binary for each system.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An old system, so that the binary runs with an old glibc too.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: glassay }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, binary: glassay.exe }
          - { os: macos-latest, target: aarch64-apple-darwin, binary: glassay }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal --no-self-update --target "$TARGET"
          cargo +1.95 build --locked --release --target "$TARGET"
          cp "target/$TARGET/release/$BINARY" .
      - name: Run the examples
        run: ./"$BINARY" test --driver reference
      - name: Pack
        run: tar -czf "glassay-$GITHUB_REF_NAME-$TARGET.tar.gz" "$BINARY" LICENSE README.md docs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: glassay-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes glassay-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
