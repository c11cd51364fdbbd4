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

# A push to a pull request cancels the run of its earlier push. No other run is cancelled, because a
# cancelled run would block a required check or leave the badge behind.
concurrency:
  group: mcp-cost-${{ github.event.action == 'synchronize' && github.event.pull_request.number || github.run_id }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  # A pull request's code runs here, so this job cannot write to the repository.
  context-cost:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # comments, and reads labels
    steps: &steps
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # BUILD_STEPS
      - uses: THE_ACTION
        with:
          accept: ${{ inputs.accept }}
        # SECRETS

  publish:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: write # commits the badge and the history to the branch PUBLISH_BRANCH
      pull-requests: read # reads the labels of merged pull requests
    steps: *steps
