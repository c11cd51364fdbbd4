name: MCP token badge
description: Turn the tool-tokens output of sd2k/mcp-tokens-action into a shields badge, after a passing check.

inputs:
  tool-tokens:
    description: The `tool-tokens` output of sd2k/mcp-tokens-action.
    required: true
  passed:
    description: Its `passed` output. Nothing is written unless this is `true`.
    required: true
  badge-path:
    description: The file to write. With a gist, its name is the gist file's.
  badge-label:
    description: The badge's left half.
    default: context cost
  badge-gist-id:
    description: The gist to write to.
  gist-token:
    description: A token with the `gist` scope. The job's own token cannot write gists.

outputs:
  badge:
    description: The badge's JSON. Empty if the check did not pass.
    value: ${{ steps.badge.outputs.badge }}

runs:
  using: composite
  steps:
    - id: badge
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/badge.sh"
      env:
        TOOL_TOKENS: ${{ inputs.tool-tokens }}
        PASSED: ${{ inputs.passed }}
        BADGE_PATH: ${{ inputs.badge-path }}
        BADGE_LABEL: ${{ inputs.badge-label }}
        BADGE_GIST_ID: ${{ inputs.badge-gist-id }}
        GIST_TOKEN: ${{ inputs.gist-token }}
