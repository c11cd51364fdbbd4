name: Context cost

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions: {}

jobs:
  context-cost:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps: &steps
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          name: weather
          command: sh examples/weather/server.sh
          max-tool-tokens: 200
  publish:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read
    steps: *steps
