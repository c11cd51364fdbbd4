name: mcp-cost token gate
description: Measure an MCP server's tool list, comment on the change, fail on a regression, and publish a badge.
branding:
  icon: bar-chart
  color: green

# scripts/generate.sh writes the generated lines.
# The defaults are applied by the binary, so that an input left out does not hide the config.
inputs:
  # generated: inputs
  name:
    description: >-
      Keys the files, the comment and the badge. With `servers` in the config, it selects one.
      Default: the repository's name in the action, else the server's own.
  command:
    description: >-
      The command that starts the server. It is split like shell words and run without a shell.
  url:
    description: >-
      The server's address. With `command`, the server is started first.
  from:
    description: >-
      A saved tool list, in place of a server. `-` is standard input.
  env:
    description: >-
      Variables for the server, as `NAME=value`. Only their names are recorded.
  headers:
    description: >-
      HTTP headers, as `Name: value`. Only their names are recorded.
  auth-scope:
    description: >-
      Free text that records which credential the list was seen with.
  working-directory:
    description: >-
      The folder in which the server starts, and in which `install` and `build` run. Default: `.`.
  install:
    description: >-
      Shell commands that install the dependencies, such as `npm ci`. They run before `build` in the
      temporary checkouts that `against` and `history --tags` make.
  build:
    description: >-
      Shell commands that build the server. They run before it is measured on the command line, and
      in each temporary checkout. In the action, the workflow's own steps build the workspace.
  docker:
    description: >-
      Run the command in a throwaway container, with no mounts and none of our environment. Default:
      `false`.
  docker-image:
    description: >-
      The image for `docker`. Giving one turns `docker` on. Default: a Node or uv image, by the
      command.
  timeout:
    description: >-
      For each launch and each probe: `90s`, `2m`, `500ms`. A bare number is seconds, or
      milliseconds from 1000 up. Default: `60s`.
  protocol:
    description: >-
      `auto` opens with `initialize` and moves to `server/discover` if refused; `legacy` or `modern`
      pins one. Default: `auto`.
  launches:
    description: >-
      How many times to list the server. Lists that differ make it `dynamic`, and the largest
      counts. Default: 2, or 1 when the gate finds the baseline's list on the first launch.
  settle:
    description: >-
      How long to listen for tools that the server registers late. Default: by the server's
      behaviour.
  client-name:
    description: >-
      The name that we give the server, whose list may depend on it. Default: `mcp-cost`.
  client-capabilities:
    description: >-
      The capabilities that we declare, as a JSON object. Default: `{}`.
  max-tokens:
    description: >-
      The budget for all tools together.
  max-tools:
    description: >-
      The budget for the number of tools.
  max-instruction-tokens:
    description: >-
      The budget for the server's instructions.
  max-tool-tokens:
    description: >-
      The budget for each tool.
  max-description-tokens:
    description: >-
      The budget for each tool's description.
  max-total-tokens:
    description: >-
      The budget for the tools and the instructions together.
  max-bytes:
    description: >-
      The budget for the whole tool list as compact JSON, in bytes of UTF-8.
  max-tool-bytes:
    description: >-
      The budget for each tool as compact JSON, in bytes of UTF-8.
  max-description-chars:
    description: >-
      The budget for each tool's description, in characters. They are counted in UTF-16 units, as
      clients count them.
  tool-budgets:
    description: >-
      Exceptions to `max-tool-tokens`, as `name or glob: count`. The exact name wins, then the
      longest glob.
  threshold-percent:
    description: >-
      The most growth over the baseline, in percent, or `off`. Default: `5`, unless
      `threshold-absolute` is set.
  threshold-absolute:
    description: >-
      The most growth over the baseline, in tokens, or `off`.
  basis:
    description: >-
      The view that budgets and deltas use: `wire`, `model`, or what `claude-code`, `codex`,
      `gemini-cli` or `opencode` sends with every tool loaded. The badge is always `wire`. Default:
      `wire`.
  fail-on-breaking:
    description: >-
      Fail when a change breaks callers, as a removed tool, a narrowed parameter or a removed output
      field does. Default: `false`.
  fail-on-lint:
    description: >-
      Fail on lint findings of this level or graver: `error`, `warning` or `info`. It also takes the
      names of lint rules and of cuts, such as `generated-title`. Default: `off`.
  min-grade:
    description: >-
      Fail below this hygiene grade, from `A` to `D`. Default: `off`.
  clients:
    description: >-
      The clients to report on and gate for: `claude-code`, `codex`, `gemini-cli`, `opencode` and
      `vscode`; and, for programs that pass tools straight to a provider, `anthropic-api`,
      `openai-api` and `gemini-api`. Default: `all`.
  fail-on-client:
    description: >-
      Fail when one of `clients` would lose a tool or the server, or have its requests refused.
      Default: `false`.
  ignore:
    description: >-
      Lint rules, client rules and savings to silence, as `rule` or `rule:tool-glob`.
      `breaking:beta_*` exempts those tools from `fail-on-breaking`.
  allow-empty:
    description: >-
      Accept a server with no tools. Default: `false`.
  baseline:
    description: >-
      A saved list to compare with, in place of the history. With several servers, give the folder
      that `measure --out` wrote.
  baseline-command:
    description: >-
      A server to launch and compare with, such as the last release, in place of the history.
  against:
    description: >-
      A git ref to compare with, in place of the history. It is built and measured in a temporary
      checkout. For a branch, the last commit that it shares with `HEAD` is used.
  accept-label:
    description: >-
      The pull request label that accepts growth and breaking changes. Default: `mcp-cost: accept`.
  accept:
    description: >-
      Accept growth and breaking changes in this run. It never waives a budget. Default: `false`.
  fail:
    description: >-
      `false` only reports a broken limit: the step succeeds and publishes, and `passed` is false.
      Default: `true`.
  comment:
    description: >-
      `changes` comments when there is news and keeps that comment current; or `always`, or `never`.
      Default: `changes`.
  max-tool-changes:
    description: >-
      How many rows of a table are shown unfolded; 0 is all. Default: `10`.
  publish:
    description: >-
      Commit the badge and the history. Default: `true`.
  publish-from:
    description: >-
      The branches, or globs, whose runs publish. Only the first moves the badge. Default: the
      default branch.
  publish-branch:
    description: >-
      The branch to commit to. Default: `mcp-cost`.
  publish-dir:
    description: >-
      The folder to commit to. It is needed on a branch that the action did not create. Default: the
      root.
  badge-label:
    description: >-
      The badge's left half. Default: `context cost`.
  output:
    description: >-
      Where to save the report as JSON.
  sarif:
    description: >-
      Where to save the broken limits, client problems, lint findings and cuts as SARIF, the format
      of GitHub's code scanning.
  from-report:
    description: >-
      A saved report to post, in a `workflow_run` workflow, on a fork's pull request.
  stack:
    description: >-
      MCP client configs or measurements whose servers are gated together, in place of one server.
  context:
    description: >-
      The size of the context window, in tokens. Default: `200000`.
  prices:
    description: >-
      A YAML or JSON file of prices, in place of the built-in ones.
  claude-model:
    description: >-
      The model that Anthropic's API counts with. Default: `claude-opus-5`.
  gemini-model:
    description: >-
      The model that Gemini's API counts with. Default: `gemini-3.1-pro-preview`.
  config:
    description: >-
      The config file. Default: `.mcp-cost.yml` or `.github/mcp-cost.yml`.
  github-token:
    description: >-
      The token for comments and commits. In the environment, `GITHUB_TOKEN`. Default: the job's
      token.
    default: ${{ github.token }}
  anthropic-api-key:
    description: >-
      A key for measured Claude counts. In the environment, `ANTHROPIC_API_KEY`.
  gemini-api-key:
    description: >-
      A key for measured Gemini counts. In the environment, `GEMINI_API_KEY`.
  # end of generated lines

outputs:
  # generated: outputs
  passed:
    description: >-
      `true` if every limit held. Empty if the run was skipped.
  failure-reason:
    description: >-
      What failed, in one line.
  total-tokens:
    description: >-
      The tokens of all tools, in the `basis` view. With several servers, each number is their sum.
  tool-count:
    description: >-
      The number of tools.
  baseline-tokens:
    description: >-
      The same total for the baseline. Like every unknown number, it is empty if there is none.
  diff:
    description: >-
      The change in tools and instructions together, as a plain integer.
  diff-percent:
    description: >-
      That change in percent.
  tool-changes:
    description: >-
      The added, removed, modified and renamed tools, as JSON, the largest change first.
  tool-changes-count:
    description: >-
      How many tools changed.
  over-budget:
    description: >-
      The broken budgets, as JSON.
  badge:
    description: >-
      The first server's shields endpoint, as JSON.
  published:
    description: >-
      `true` if this run succeeded and made a commit.
  report:
    description: >-
      The path of the report's JSON.
  # end of generated lines

runs:
  using: docker
  image: Dockerfile
