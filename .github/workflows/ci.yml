# Tests each change, runs the packages on each system, and attaches them to the release of a tag.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  GO_VERSION: "1.26"
  HELM_VERSION: v4.3.3

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: ${{ env.GO_VERSION }}
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install Rust
        run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: make dist-all dist-npm
      - name: Add the npm package
        run: mv dist/*.tgz dist/platforms && cd dist/platforms && sha256sum -- *.tgz >>SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/platforms
          if-no-files-found: error

  platforms:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, platforms: linux_amd64 linux_amd64_musl, packages: musl }
          - { runner: ubuntu-24.04-arm, platforms: linux_arm64 linux_arm64_musl, packages: musl }
          - { runner: macos-15, platforms: darwin_arm64 }
          - { runner: windows-2025, platforms: windows_amd64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: dist/platforms
      - uses: actions/setup-go@v6
        with:
          go-version: ${{ env.GO_VERSION }}
          cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: matrix.packages
        run: sudo apt-get update && sudo apt-get install --yes ${{ matrix.packages }}
      - name: Install Helm and pytest
        run: |
          go install -ldflags "-X helm.sh/helm/v4/internal/version.version=$HELM_VERSION" "helm.sh/helm/v4/cmd/helm@$HELM_VERSION"
          python -m pip install 'pytest==9.*' ziglang==0.16.0
      - run: python -m pytest tests/platforms/command_checks.py tests/platforms/library_checks.py
        env:
          PLATFORMS: ${{ matrix.platforms }}

  release:
    if: github.ref_type == 'tag'
    needs: [test, platforms]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - name: Check that the packages are whole, and have the version of the tag
        run: sha256sum --check SHA256SUMS && test -f "charthouse-go-${GITHUB_REF_NAME#v}-all.tar.gz"
      - name: Attach them
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" -- *
