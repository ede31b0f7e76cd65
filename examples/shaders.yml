# Runs the cases in glsl/ on every push. Copy this file to .github/workflows/, and set the
# repository variable GLASSAY_GIT to the address of glassay's Git repository.
name: Shaders

on: [push, pull_request]

permissions:
  contents: read

jobs:
  cases:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Hosted runners have no GPU. Linux has llvmpipe, and the others use the reference.
          - { os: ubuntu-latest, driver: default }
          - { os: windows-latest, driver: reference }
          - { os: macos-latest, driver: reference }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - name: Install llvmpipe
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libegl-mesa0 libgl1-mesa-dri
      - name: Install glassay
        env:
          GLASSAY_GIT: ${{ vars.GLASSAY_GIT }}
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable install --locked --no-default-features --features cli \
            --git "${GLASSAY_GIT:?set this repository variable}" glassay
      - name: Run the cases
        run: glassay test --driver ${{ matrix.driver }} --junit results.xml --html report
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: report-${{ matrix.os }}
          path: |
            report
            results.xml
