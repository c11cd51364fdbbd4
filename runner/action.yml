name: MCP context cost, on the runner
description: The same gate without a container, for servers that need the runner's own toolchains.

# scripts/generate.sh writes the generated lines.
# The defaults are applied by the binary, so that an input left out does not hide the config.
inputs:
  # generated: inputs
  config:
    description: >-
      The path of the config file. Default: `.mcp-cost.yml` or `.github/mcp-cost.yml`.
  name:
    description: >-
      The server's name in the comment, the badge and the published files. If the config lists
      several servers, it chooses one of them. Default: the repository's name in the action, else
      the server's own.
  command:
    description: >-
      The command that starts the server, such as `node dist/index.js`. It is split into words as a
      shell would split it, but a path keeps its backslashes and no shell runs it.
  url:
    description: >-
      The address of a server that uses HTTP. If `command` is set too, that command is started
      first.
  from:
    description: >-
      A file that holds the server's tool list, or a folder with one tool in each file. It is read
      instead of starting a server. `-` reads standard input.
  env:
    description: >-
      Environment variables for the server, each as `NAME=value`. Their names are recorded, but
      never their values.
  headers:
    description: >-
      HTTP headers to send to the server, each as `Name: value`. Their names are recorded, but never
      their values.
  auth-scope:
    description: >-
      A note that is saved with the measurement, to say which kind of credential the server was
      given.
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
  stack:
    description: >-
      Config files of MCP clients, or saved measurements. All the servers in them are checked
      together, instead of one server.
  docker:
    description: >-
      Run the command in a temporary container, which sees none of your files and only the variables
      in `env`. Default: `false`.
  docker-image:
    description: >-
      The container image that `docker` uses. Setting it turns `docker` on. Default: a Node or uv
      image, by the command.
  timeout:
    description: >-
      How long to wait for the tool list, and for each probe, such as `90s`, `2m` or `500ms`. A
      number without a unit means seconds, and from 1000 up it needs one. Only `measure --timeout`
      takes such a number as milliseconds. Default: `60s`.
  protocol:
    description: >-
      How to open the connection. `legacy` sends `initialize`, `modern` sends `server/discover`, and
      `auto` tries them in that order. Default: `auto`.
  launches:
    description: >-
      How many times to start the server and list its tools. If the lists differ, the largest one
      counts and the server is marked as `dynamic`. Default: `2`.
  settle:
    description: >-
      How long to keep listening for tools that the server adds after it has started. `0s` does not
      wait. Default: one second, if the server declares that its list can change.
  client-name:
    description: >-
      The name by which mcp-cost introduces itself to the server. Some servers list other tools for
      other clients. Default: `mcp-cost`.
  client-capabilities:
    description: >-
      The capabilities that mcp-cost declares to the server, as a JSON object. Default: `{}`.
  max-tokens:
    description: >-
      The most tokens that all tools together may take.
  max-tools:
    description: >-
      The most tools that the server may list.
  max-instruction-tokens:
    description: >-
      The most tokens that the server's instructions may take.
  max-tool-tokens:
    description: >-
      The most tokens that any one tool may take.
  max-description-tokens:
    description: >-
      The most tokens that any one tool's description may take.
  max-total-tokens:
    description: >-
      The most tokens that the tools and the instructions together may take.
  max-bytes:
    description: >-
      The most bytes that the tool list may take, as compact JSON in UTF-8.
  max-tool-bytes:
    description: >-
      The most bytes that any one tool may take, as compact JSON in UTF-8.
  max-description-chars:
    description: >-
      The most characters that any one tool's description may have. They are counted in UTF-16
      units, as clients count them.
  tool-budgets:
    description: >-
      Budgets for single tools that replace `max-tool-tokens`, each as `name: tokens`. A name may
      hold `*`. An exact name wins, and then the longest pattern.
  threshold-percent:
    description: >-
      Fail when the tools and instructions grow by more than this percentage since the baseline,
      which is the earlier measurement. `off` allows any growth. Default: with neither threshold
      set, 5% or 100 tokens, whichever is more.
  threshold-absolute:
    description: >-
      Fail when the tools and instructions grow by more than this many tokens since the baseline.
      `off` allows any growth.
  basis:
    description: >-
      What is counted for budgets and growth. `wire` is the whole tool list as the server sends it.
      `model` is only names, descriptions and input schemas, and `claude` is those as Claude counts
      them. `claude-code`, `codex`, `gemini-cli`, `opencode`, `opencode-2` or `copilot-cli` is what
      that client sends with every tool loaded. The badge always shows `wire`. Default: `model`.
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
      Fail when the hygiene grade is below this one, from `A` to `D`. The grade looks at the form of
      names and descriptions, and cannot tell whether they are right. Default: `off`.
  clients:
    description: >-
      The MCP clients to check the tools against: `claude-code`, `codex`, `gemini-cli`, `opencode`,
      `opencode-2`, `copilot-cli`, `vscode` and `claude-desktop`. For programs that pass tools
      straight to a provider, there are `anthropic-api`, `openai-api`, `gemini-api` and
      `bedrock-api`. Default: `all`.
  fail-on-client:
    description: >-
      With `true`, fail whenever one of `clients` would lose a tool or the server, or have its
      requests refused. With `false`, never. Default: fail on a new loss in a captured client, until
      it is accepted.
  tasks:
    description: >-
      A file of tasks or test cases, each of which is a user's request and the tool that should
      serve it. Reports then say whether the clients' searches still find those tools.
  fail-on-task:
    description: >-
      Fail when a search that found a task's tool in the baseline no longer does. Default: `false`.
  ignore:
    description: >-
      Lint rules, client rules and kinds of cuts to leave out. Write `rule` for all tools, or
      `rule:pattern` for some. `breaking:beta_*` exempts those tools from `fail-on-breaking`.
  allow-empty:
    description: >-
      Let a server pass although it lists no tools. Default: `false`.
  accept-label:
    description: >-
      The pull request label that accepts growth, damage, breaking changes, lost tasks and new
      losses in clients. Default: `mcp-cost: accept`.
  accept:
    description: >-
      Accept in this run all that the label would. A broken budget still fails. Default: `false`.
  fail:
    description: >-
      With `false`, a broken limit is only reported. The step then succeeds and publishes, and the
      output `passed` is false. Default: `true`.
  baseline:
    description: >-
      A saved tool list to compare with, instead of the last published measurement. With several
      servers, give the folder that `measure --out` wrote.
  baseline-command:
    description: >-
      The command of another server to compare with, such as your last release, instead of the last
      published measurement.
  against:
    description: >-
      A git branch, tag or commit to compare with, instead of the last published measurement. It is
      built and measured in a temporary checkout. For a branch, the last commit that it shares with
      `HEAD` is used.
  cache:
    description: >-
      Keep the last checkout of an earlier commit for a day, so that `install` need not run again.
      Default: `true`.
  comment:
    description: >-
      When to comment on a pull request. `changes` comments once there is something to report, and
      then keeps that comment up to date. The others are `always` and `never`. Default: `changes`.
  max-tool-changes:
    description: >-
      How many rows of each table are shown before the rest is folded away. 0 shows all. Default:
      `10`.
  output:
    description: >-
      The file in which to save the report as JSON.
  sarif:
    description: >-
      Where to save the broken limits, client problems, lint findings and cuts as SARIF, the format
      of GitHub's code scanning.
  from-report:
    description: >-
      A saved report to post as a comment, without measuring. A `workflow_run` workflow uses it to
      comment on pull requests from forks.
  publish:
    description: >-
      Commit the badge and the history of measurements to the data branch. Default: `true`.
  publish-from:
    description: >-
      The branches whose runs are recorded on the data branch. A name may hold `*`. The badge
      follows the first one. Default: the default branch.
  publish-branch:
    description: >-
      The name of the data branch, which holds the badge and the history of measurements. The action
      creates it. Default: `mcp-cost`.
  publish-dir:
    description: >-
      The folder of the data branch to commit to. It is required if that branch also holds other
      files. Default: the root.
  badge-label:
    description: >-
      The text on the left side of the badge. Default: `context cost`.
  github-token:
    description: >-
      The token with which the action comments and commits. It can also be given as the variable
      `GITHUB_TOKEN`. Default: the job's token.
    default: ${{ github.token }}
  context:
    description: >-
      The size of the model's context window, in tokens. Default: `200000`.
  prices:
    description: >-
      A YAML or JSON file of token prices to use instead of the built-in ones.
  provider-counts:
    description: >-
      Send the tool list to Anthropic's and Gemini's APIs, so that they count it too. Each is asked
      if its key is set, as `ANTHROPIC_API_KEY` or `GEMINI_API_KEY`. Default: `false`.
  claude-model:
    description: >-
      The model for which Anthropic's API counts the tokens. Default: `claude-opus-5`.
  gemini-model:
    description: >-
      The model for which Gemini's API counts the tokens. Default: `gemini-3.1-pro-preview`.
  anthropic-api-key:
    description: >-
      With this key, the tool list is sent to Anthropic's API, which counts it for Claude.
  gemini-api-key:
    description: >-
      With this key, the tool list is sent to Gemini's API, which counts it for Gemini.
  # end of generated lines

outputs:
  # generated: outputs
  passed:
    description: >-
      `true` if every limit held. Empty if the run was skipped.
    value: ${{ steps.gate.outputs.passed }}
  failure-reason:
    description: >-
      What failed, in one line.
    value: ${{ steps.gate.outputs.failure-reason }}
  total-tokens:
    description: >-
      The tokens of all tools, counted as `basis` says. With several servers, this and the other
      numbers are sums.
    value: ${{ steps.gate.outputs.total-tokens }}
  tool-count:
    description: >-
      The number of tools.
    value: ${{ steps.gate.outputs.tool-count }}
  baseline-tokens:
    description: >-
      The same total for the baseline. It is empty if there is no baseline, as is any number that is
      not known.
    value: ${{ steps.gate.outputs.baseline-tokens }}
  diff:
    description: >-
      The change in tools and instructions together, as a plain integer.
    value: ${{ steps.gate.outputs.diff }}
  diff-percent:
    description: >-
      That change in percent.
    value: ${{ steps.gate.outputs.diff-percent }}
  tool-changes:
    description: >-
      The added, removed, modified and renamed tools, as JSON, the largest change first.
    value: ${{ steps.gate.outputs.tool-changes }}
  tool-changes-count:
    description: >-
      How many tools changed.
    value: ${{ steps.gate.outputs.tool-changes-count }}
  over-budget:
    description: >-
      The broken budgets, as JSON.
    value: ${{ steps.gate.outputs.over-budget }}
  badge:
    description: >-
      The first server's badge, as the JSON that shields.io reads.
    value: ${{ steps.gate.outputs.badge }}
  published:
    description: >-
      `true` if this run succeeded and made a commit.
    value: ${{ steps.gate.outputs.published }}
  report:
    description: >-
      The path of the report's JSON.
    value: ${{ steps.gate.outputs.report }}
  # end of generated lines

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    - id: gate
      # Unlike sh, bash passes on variables with hyphens in their names.
      shell: bash
      run: exec "$INSTALLED_MCP_COST" action
      env:
        INSTALLED_MCP_COST: ${{ steps.install.outputs.binary }}
        # generated: variables
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_AUTH-SCOPE: ${{ inputs.auth-scope }}
        INPUT_WORKING-DIRECTORY: ${{ inputs.working-directory }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_DOCKER: ${{ inputs.docker }}
        INPUT_DOCKER-IMAGE: ${{ inputs.docker-image }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_PROTOCOL: ${{ inputs.protocol }}
        INPUT_LAUNCHES: ${{ inputs.launches }}
        INPUT_SETTLE: ${{ inputs.settle }}
        INPUT_CLIENT-NAME: ${{ inputs.client-name }}
        INPUT_CLIENT-CAPABILITIES: ${{ inputs.client-capabilities }}
        INPUT_MAX-TOKENS: ${{ inputs.max-tokens }}
        INPUT_MAX-TOOLS: ${{ inputs.max-tools }}
        INPUT_MAX-INSTRUCTION-TOKENS: ${{ inputs.max-instruction-tokens }}
        INPUT_MAX-TOOL-TOKENS: ${{ inputs.max-tool-tokens }}
        INPUT_MAX-DESCRIPTION-TOKENS: ${{ inputs.max-description-tokens }}
        INPUT_MAX-TOTAL-TOKENS: ${{ inputs.max-total-tokens }}
        INPUT_MAX-BYTES: ${{ inputs.max-bytes }}
        INPUT_MAX-TOOL-BYTES: ${{ inputs.max-tool-bytes }}
        INPUT_MAX-DESCRIPTION-CHARS: ${{ inputs.max-description-chars }}
        INPUT_TOOL-BUDGETS: ${{ inputs.tool-budgets }}
        INPUT_THRESHOLD-PERCENT: ${{ inputs.threshold-percent }}
        INPUT_THRESHOLD-ABSOLUTE: ${{ inputs.threshold-absolute }}
        INPUT_BASIS: ${{ inputs.basis }}
        INPUT_FAIL-ON-BREAKING: ${{ inputs.fail-on-breaking }}
        INPUT_FAIL-ON-LINT: ${{ inputs.fail-on-lint }}
        INPUT_MIN-GRADE: ${{ inputs.min-grade }}
        INPUT_CLIENTS: ${{ inputs.clients }}
        INPUT_FAIL-ON-CLIENT: ${{ inputs.fail-on-client }}
        INPUT_TASKS: ${{ inputs.tasks }}
        INPUT_FAIL-ON-TASK: ${{ inputs.fail-on-task }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_ALLOW-EMPTY: ${{ inputs.allow-empty }}
        INPUT_ACCEPT-LABEL: ${{ inputs.accept-label }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_FAIL: ${{ inputs.fail }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASELINE-COMMAND: ${{ inputs.baseline-command }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_MAX-TOOL-CHANGES: ${{ inputs.max-tool-changes }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_FROM-REPORT: ${{ inputs.from-report }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_PUBLISH-FROM: ${{ inputs.publish-from }}
        INPUT_PUBLISH-BRANCH: ${{ inputs.publish-branch }}
        INPUT_PUBLISH-DIR: ${{ inputs.publish-dir }}
        INPUT_BADGE-LABEL: ${{ inputs.badge-label }}
        INPUT_GITHUB-TOKEN: ${{ inputs.github-token }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_PRICES: ${{ inputs.prices }}
        INPUT_PROVIDER-COUNTS: ${{ inputs.provider-counts }}
        INPUT_CLAUDE-MODEL: ${{ inputs.claude-model }}
        INPUT_GEMINI-MODEL: ${{ inputs.gemini-model }}
        INPUT_ANTHROPIC-API-KEY: ${{ inputs.anthropic-api-key }}
        INPUT_GEMINI-API-KEY: ${{ inputs.gemini-api-key }}
        # end of generated lines
