name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  stage:
    name: ${{ matrix.stage }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { stage: lint, os: ubuntu-latest }
          - { stage: readme, os: ubuntu-latest }
          - { stage: readme, os: macos-latest }
          - { stage: real, os: ubuntu-latest }
          - { stage: clients, os: ubuntu-latest }
          - { stage: containers, os: ubuntu-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      STAGE: ${{ matrix.stage }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.stage }}-${{ matrix.os }}-${{ hashFiles('Cargo.toml', 'Cargo.lock') }}
          restore-keys: ${{ matrix.stage }}-${{ matrix.os }}-
      # As on a newcomer's machine, this stage installs nothing and does not run as root.
      - if: matrix.stage == 'readme'
        run: .ci/run readme
      - if: matrix.stage != 'readme'
        uses: mamba-org/setup-micromamba@v3
      # The corpus is other projects' data, which this repository does not hold.
      - if: matrix.stage != 'readme'
        run: |
          sudo env "PATH=$PATH" "HOME=$HOME" .ci/run --without-corpus "$STAGE"
          # The cache is saved by the runner's own user.
          sudo chown -R "$USER" ~/.cargo target

  # The other tests drive the program with shell scripts and signals, so Windows has tests of its own.
  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --component clippy && rustup default 1.95
      - run: cargo clippy --locked -- -D warnings
      - run: npm ci --prefix tests/real/npm --ignore-scripts
      - run: cargo build --locked
      - run: node --test tests/windows/windows.test.js
        env:
          MCP_COST_EXE: target/debug/mcp-cost.exe
      - uses: ./runner
        with:
          config: examples/weather/mcp-cost.yml
          comment: never
          publish: false

  # The stages build on stand-ins for the base images. This job builds on the real ones.
  image:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          docker build --build-arg PROFILE=dev --tag action .
          docker run --rm --volume "$PWD:/work" --workdir /work action check --config examples/weather/mcp-cost.yml
