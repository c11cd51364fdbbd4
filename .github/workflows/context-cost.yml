name: Context cost

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions: {}

jobs:
  example:
    runs-on: ubuntu-latest
    permissions:
      contents: write # commits the badge and the history
      pull-requests: write # comments, and reads labels
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          name: weather
          command: sh examples/weather/server.sh
          max-tool-tokens: 200
