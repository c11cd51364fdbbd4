# Shows the findings under the Security tab. It leaves comments and the badge to your main workflow.
# Add your build steps after the checkout.
name: Context cost findings

on:
  push:
    branches: [main]
  pull_request:

jobs:
  scan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      actions: read # the upload needs this in a private repository
      security-events: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: org/mcp-cost-action@v1
        with:
          sarif: mcp-cost.sarif
          fail: false
          comment: never
          publish: false
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: mcp-cost.sarif
