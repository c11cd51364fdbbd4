# Posts the report that the workflow "Context cost" saved for a fork's pull request.
name: Context cost comment

on: # zizmor: ignore[dangerous-triggers] It checks out nothing, and the report is posted as text.
  workflow_run:
    workflows: [Context cost]
    types: [completed]

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.head_repository.id != github.event.repository.id
    runs-on: ubuntu-latest
    permissions:
      actions: read
      pull-requests: write
    steps:
      # There is no report if the first workflow failed before it measured anything.
      - id: download
        continue-on-error: true
        uses: actions/download-artifact@v7
        with:
          name: mcp-cost-report
          # At the top of the workspace, a fork's artifact could pose as the config.
          path: report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - if: steps.download.outcome == 'success'
        uses: org/mcp-cost-action@v1
        with:
          from-report: report/mcp-cost-report.json
