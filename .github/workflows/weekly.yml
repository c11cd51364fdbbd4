# The tests that take too long for every push.
name: Weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  long:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: mamba-org/setup-micromamba@v3
      - run: sudo env "PATH=$PATH" "HOME=$HOME" .ci/run long windows

  # Fails when a client's newest release no longer sends what crates/core/src/clients says.
  newest-clients:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # The corpus is other projects' data, which this repository does not hold.
      - run: sudo env "PATH=$PATH" "HOME=$HOME" scripts/clients.sh --newest --without-corpus
