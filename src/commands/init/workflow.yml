name: Context cost

on:
  push:
    branches:
      - DEFAULT_BRANCH
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  workflow_dispatch:
    inputs:
      accept:
        description: Accept the growth since the badge last moved
        type: boolean
        default: false

permissions: {}

# A pull request's newer run replaces its older one. Any other run is in a group of its own, so a
# run that publishes is never cancelled.
concurrency:
  group: mcp-cost-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  context-cost:
    runs-on: ubuntu-latest
    permissions:
      contents: write # commits the badge and the history to the branch mcp-cost
      pull-requests: write # comments, and reads labels
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # BUILD_STEPS
      - uses: THE_ACTION
        with:
          accept: ${{ inputs.accept }}
