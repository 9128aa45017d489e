# Runs the scripts of .ci on Debian 12, whose package names they use. The stages `data` and `cuda` are left out: they
# need real graphs and a PTX simulator, which are not in the repository.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        stages: [lint tidy, test large, pytorch pytorch_newest numpy, sanitize]
    steps:
      - name: Install git, without which the checkout is no repository
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run tools ${{ matrix.stages }}

  matrix:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: .ci/matrix

  fuzz:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: .ci/install clang-14 libclang-rt-14-dev libgtest-dev zlib1g-dev
      - run: tests/stress/fuzz 120
      - run: tests/bench/fuzz 60

  nvcc:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:${{ matrix.toolkit }}-devel-ubuntu24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        toolkit: [12.9.1, 13.0.0]
    steps:
      - uses: actions/checkout@v5
      - run: .ci/install cmake
      - run: .ci/cuda_toolkits nvcc
