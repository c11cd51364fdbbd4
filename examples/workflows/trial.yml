# Makes a trial when a pull request gets the label `mcp-cost: trial`, and puts the report in the job's summary.
# It never runs for a fork, because the pull request's code runs in the job that has the key. Keep that key
# as a secret of an environment named `trial`. The config needs `tasks`, `install` and `build`.
name: Trial

on:
  pull_request:
    types: [labeled]

jobs:
  trial:
    if: "github.event.label.name == 'mcp-cost: trial' && github.event.pull_request.head.repo.full_name == github.repository"
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: trial
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: npm ci
      # Claude Code sets itself up in an install script, which npm 12 runs only if it is allowed.
      - run: npm install --global --allow-scripts=@anthropic-ai/claude-code mcp-cost @anthropic-ai/claude-code
      - run: mcp-cost trial --client claude-code --against "origin/$GITHUB_BASE_REF" --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
