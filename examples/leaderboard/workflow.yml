# Measures servers.yaml every week in four shards, commits the results, and publishes the site.
# Copy it to .github/workflows/, and set the repository's Pages source to GitHub Actions.
name: Leaderboard

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency: leaderboard

env:
  MCP_COST_URL: https://github.com/org/mcp-cost-action/releases/latest/download/mcp-cost-linux-x86_64

jobs:
  # These jobs run other people's code, so they can write nothing.
  sweep:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: curl -fsSL -o "$RUNNER_TEMP/mcp-cost" "$MCP_COST_URL" && chmod +x "$RUNNER_TEMP/mcp-cost"
      - name: Sweep, and keep only the files that this shard wrote
        run: |
          "$RUNNER_TEMP/mcp-cost" sweep servers.yaml --docker --shard "$SHARD/$SHARDS"
          mkdir "$RUNNER_TEMP/written"
          git add --all
          git diff --cached --name-only --no-renames --diff-filter=d -z | xargs -0 -r cp --parents -t "$RUNNER_TEMP/written"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/written

  publish:
    needs: sweep
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      contents: write # commits the results
      pages: write # publishes the site
      id-token: write # proves to Pages where it was built
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: ${{ runner.temp }}/shards
          merge-multiple: true
      - run: curl -fsSL -o "$RUNNER_TEMP/mcp-cost" "$MCP_COST_URL" && chmod +x "$RUNNER_TEMP/mcp-cost"
      - name: Merge the shards, commit, and build the site
        run: |
          cp -r "$RUNNER_TEMP/shards/results" "$RUNNER_TEMP/shards/badges" .
          git add results badges
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' commit -m "Measure again"
          gh auth setup-git
          git push
          "$RUNNER_TEMP/mcp-cost" site .
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - uses: actions/deploy-pages@v5
