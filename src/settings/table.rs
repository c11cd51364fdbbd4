//! Every setting, once. The flags, the action's inputs, the config's keys and its schema come from
//! here.

use super::Key;
use super::value::ValueType;

/// Where a setting may stand, besides the flags of its commands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// An input, or a config key at the top or in a server's entry.
    Server,
    /// An input, or a config key at the top.
    Run,
    ConfigOnly,
    /// An input, and never a config key.
    InputOnly,
}

pub struct Setting {
    pub name: &'static str,
    pub value_type: ValueType,
    pub place: Place,
    /// The commands that have it as a flag.
    pub commands: &'static [&'static str],
    pub help: &'static str,
    /// As the manual says it; empty if there is none.
    pub default: &'static str,
}

const SERVER: &[&str] = &[
    "measure", "check", "profile", "view", "history", "tighten", "init", "action",
];
pub const LAUNCH: &[&str] = &[
    "measure", "check", "profile", "view", "history", "tighten", "init", "stack", "sweep", "action",
];
const HISTORY: &[&str] = &["check", "history", "action"];
const GATE: &[&str] = &["check", "stack", "action"];
const COMPARE: &[&str] = &["check", "diff", "stack", "action"];
const ANALYSIS: &[&str] = &["check", "diff", "profile", "stack", "action"];
const BADGE: &[&str] = &["measure", "sweep", "site", "action"];
const COST: &[&str] = &["profile", "stack", "site", "action"];
const MODELS: &[&str] = &["profile", "action"];
const FINDINGS: &[&str] = &["check", "profile", "action"];
const ACTION: &[&str] = &["action"];
const ALL: &[&str] = &[
    "measure", "check", "diff", "profile", "view", "history", "tighten", "stack", "action",
];
const NO_FLAG: &[&str] = &[];

impl Key {
    pub fn setting(self) -> Setting {
        match self {
            Self::Name => Setting {
                name: "name",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: SERVER,
                default: "the repository's name in the action, else the server's own",
                help: "Keys the files, the comment and the badge. With `servers` in the config, it selects one.",
            },
            Self::Command => Setting {
                name: "command",
                value_type: ValueType::Command,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "The command that starts the server. It is split like shell words and run without a shell.",
            },
            Self::Url => Setting {
                name: "url",
                value_type: ValueType::Url,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "The server's address. With `command`, the server is started first.",
            },
            Self::From => Setting {
                name: "from",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "A saved tool list, in place of a server. `-` is standard input.",
            },
            Self::Env => Setting {
                name: "env",
                value_type: ValueType::Variables,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "Variables for the server, as `NAME=value`. Only their names are recorded.",
            },
            Self::Headers => Setting {
                name: "headers",
                value_type: ValueType::Headers,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "HTTP headers, as `Name: value`. Only their names are recorded.",
            },
            Self::AuthScope => Setting {
                name: "auth-scope",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "Free text that records which credential the list was seen with.",
            },
            Self::WorkingDirectory => Setting {
                name: "working-directory",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: SERVER,
                default: "`.`",
                help: "The folder in which the server starts, and in which `install` and `build` run.",
            },
            Self::Install => Setting {
                name: "install",
                value_type: ValueType::Script,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "Shell commands that install the dependencies, such as `npm ci`. They run before `build` in the temporary checkouts that `against` and `history --tags` make.",
            },
            Self::Build => Setting {
                name: "build",
                value_type: ValueType::Script,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "Shell commands that build the server. They run before it is measured on the command line, and in each temporary checkout. In the action, the workflow's own steps build the workspace.",
            },
            Self::Docker => Setting {
                name: "docker",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: LAUNCH,
                default: "`false`",
                help: "Run the command in a throwaway container, with no mounts and none of our environment.",
            },
            Self::DockerImage => Setting {
                name: "docker-image",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: LAUNCH,
                default: "a Node or uv image, by the command",
                help: "The image for `docker`. Giving one turns `docker` on.",
            },
            Self::Timeout => Setting {
                name: "timeout",
                value_type: ValueType::Duration,
                place: Place::Server,
                commands: LAUNCH,
                default: "`60s`",
                help: "For each launch and each probe: `90s`, `2m`, `500ms`. A bare number is seconds, or milliseconds from 1000 up.",
            },
            Self::Protocol => Setting {
                name: "protocol",
                value_type: ValueType::Choice(&["auto", "legacy", "modern"]),
                place: Place::Server,
                commands: LAUNCH,
                default: "`auto`",
                help: "`auto` opens with `initialize` and moves to `server/discover` if refused; `legacy` or `modern` pins one.",
            },
            Self::Launches => Setting {
                name: "launches",
                value_type: ValueType::Range(1, 20),
                place: Place::Server,
                commands: LAUNCH,
                default: "2, or 1 when the gate finds the baseline's list on the first launch",
                help: "How many times to list the server. Lists that differ make it `dynamic`, and the largest counts.",
            },
            Self::Settle => Setting {
                name: "settle",
                value_type: ValueType::Duration,
                place: Place::Server,
                commands: LAUNCH,
                default: "by the server's behaviour",
                help: "How long to listen for tools that the server registers late.",
            },
            Self::ClientName => Setting {
                name: "client-name",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: LAUNCH,
                default: "`mcp-cost`",
                help: "The name that we give the server, whose list may depend on it.",
            },
            Self::ClientCapabilities => Setting {
                name: "client-capabilities",
                value_type: ValueType::Object,
                place: Place::Server,
                commands: LAUNCH,
                default: "`{}`",
                help: "The capabilities that we declare, as a JSON object.",
            },
            Self::Budget(budget) => Setting {
                name: budget.definition().setting,
                value_type: ValueType::Limit,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: budget.definition().help,
            },
            Self::ToolBudgets => Setting {
                name: "tool-budgets",
                value_type: ValueType::Budgets,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "Exceptions to `max-tool-tokens`, as `name or glob: count`. The exact name wins, then the longest glob.",
            },
            Self::ThresholdPercent => Setting {
                name: "threshold-percent",
                value_type: ValueType::Percent,
                place: Place::Server,
                commands: GATE,
                default: "`5`, unless `threshold-absolute` is set",
                help: "The most growth over the baseline, in percent, or `off`.",
            },
            Self::ThresholdAbsolute => Setting {
                name: "threshold-absolute",
                value_type: ValueType::Limit,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "The most growth over the baseline, in tokens, or `off`.",
            },
            Self::Basis => Setting {
                name: "basis",
                value_type: ValueType::Choice(&[
                    "wire",
                    "model",
                    "claude-code",
                    "codex",
                    "gemini-cli",
                    "opencode",
                ]),
                place: Place::Server,
                commands: COMPARE,
                default: "`wire`",
                help: "The view that budgets and deltas use: `wire`, `model`, or what `claude-code`, `codex`, `gemini-cli` or `opencode` sends with every tool loaded. The badge is always `wire`.",
            },
            Self::FailOnBreaking => Setting {
                name: "fail-on-breaking",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: GATE,
                default: "`false`",
                help: "Fail when a change breaks callers, as a removed tool, a narrowed parameter or a removed output field does.",
            },
            Self::FailOnLint => Setting {
                name: "fail-on-lint",
                value_type: ValueType::LevelOrRules,
                place: Place::Server,
                commands: GATE,
                default: "`off`",
                help: "Fail on lint findings of this level or graver: `error`, `warning` or `info`. It also takes the names of lint rules and of cuts, such as `generated-title`.",
            },
            Self::MinGrade => Setting {
                name: "min-grade",
                value_type: ValueType::Choice(&["A", "B", "C", "D", "F", "off"]),
                place: Place::Server,
                commands: GATE,
                default: "`off`",
                help: "Fail below this hygiene grade, from `A` to `D`.",
            },
            Self::Clients => Setting {
                name: "clients",
                value_type: ValueType::Clients,
                place: Place::Server,
                commands: ANALYSIS,
                default: "`all`",
                help: "The clients to report on and gate for: `claude-code`, `codex`, `gemini-cli`, `opencode` and `vscode`; and, for programs that pass tools straight to a provider, `anthropic-api`, `openai-api` and `gemini-api`.",
            },
            Self::FailOnClient => Setting {
                name: "fail-on-client",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: GATE,
                default: "`false`",
                help: "Fail when one of `clients` would lose a tool or the server, or have its requests refused.",
            },
            Self::Ignore => Setting {
                name: "ignore",
                value_type: ValueType::Rules,
                place: Place::Server,
                commands: ANALYSIS,
                default: "",
                help: "Lint rules, client rules and savings to silence, as `rule` or `rule:tool-glob`. `breaking:beta_*` exempts those tools from `fail-on-breaking`.",
            },
            Self::Probes => Setting {
                name: "probes",
                value_type: ValueType::Probes,
                place: Place::ConfigOnly,
                commands: NO_FLAG,
                default: "",
                help: "Calls whose answers are sized.",
            },
            Self::AllowEmpty => Setting {
                name: "allow-empty",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: GATE,
                default: "`false`",
                help: "Accept a server with no tools.",
            },
            Self::Baseline => Setting {
                name: "baseline",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "A saved list to compare with, in place of the history. With several servers, give the folder that `measure --out` wrote.",
            },
            Self::BaselineCommand => Setting {
                name: "baseline-command",
                value_type: ValueType::Command,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "A server to launch and compare with, such as the last release, in place of the history.",
            },
            Self::Against => Setting {
                name: "against",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "A git ref to compare with, in place of the history. It is built and measured in a temporary checkout. For a branch, the last commit that it shares with `HEAD` is used.",
            },
            Self::AcceptLabel => Setting {
                name: "accept-label",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: ACTION,
                default: "`mcp-cost: accept`",
                help: "The pull request label that accepts growth and breaking changes.",
            },
            Self::Accept => Setting {
                name: "accept",
                value_type: ValueType::Switch,
                place: Place::Run,
                commands: GATE,
                default: "`false`",
                help: "Accept growth and breaking changes in this run. It never waives a budget.",
            },
            Self::Fail => Setting {
                name: "fail",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: GATE,
                default: "`true`",
                help: "`false` only reports a broken limit: the step succeeds and publishes, and `passed` is false.",
            },
            Self::Comment => Setting {
                name: "comment",
                value_type: ValueType::Choice(&["changes", "always", "never"]),
                place: Place::Run,
                commands: ACTION,
                default: "`changes`",
                help: "`changes` comments when there is news and keeps that comment current; or `always`, or `never`.",
            },
            Self::MaxToolChanges => Setting {
                name: "max-tool-changes",
                value_type: ValueType::Range(0, i64::MAX),
                place: Place::Run,
                commands: COMPARE,
                default: "`10`",
                help: "How many rows of a table are shown unfolded; 0 is all.",
            },
            Self::Publish => Setting {
                name: "publish",
                value_type: ValueType::Switch,
                place: Place::Run,
                commands: ACTION,
                default: "`true`",
                help: "Commit the badge and the history.",
            },
            Self::PublishFrom => Setting {
                name: "publish-from",
                value_type: ValueType::List,
                place: Place::Run,
                commands: HISTORY,
                default: "the default branch",
                help: "The branches, or globs, whose runs publish. Only the first moves the badge.",
            },
            Self::PublishBranch => Setting {
                name: "publish-branch",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: HISTORY,
                default: "`mcp-cost`",
                help: "The branch to commit to.",
            },
            Self::PublishDir => Setting {
                name: "publish-dir",
                value_type: ValueType::Folder,
                place: Place::Run,
                commands: HISTORY,
                default: "the root",
                help: "The folder to commit to. It is needed on a branch that the action did not create.",
            },
            Self::BadgeLabel => Setting {
                name: "badge-label",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: BADGE,
                default: "`context cost`",
                help: "The badge's left half.",
            },
            Self::Output => Setting {
                name: "output",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: GATE,
                default: "",
                help: "Where to save the report as JSON.",
            },
            Self::Sarif => Setting {
                name: "sarif",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: FINDINGS,
                default: "",
                help: "Where to save the broken limits, client problems, lint findings and cuts as SARIF, the format of GitHub's code scanning.",
            },
            Self::FromReport => Setting {
                name: "from-report",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: ACTION,
                default: "",
                help: "A saved report to post, in a `workflow_run` workflow, on a fork's pull request.",
            },
            Self::Stack => Setting {
                name: "stack",
                value_type: ValueType::List,
                place: Place::Run,
                commands: ACTION,
                default: "",
                help: "MCP client configs or measurements whose servers are gated together, in place of one server.",
            },
            Self::Context => Setting {
                name: "context",
                value_type: ValueType::Range(1, i64::MAX),
                place: Place::Run,
                commands: COST,
                default: "`200000`",
                help: "The size of the context window, in tokens.",
            },
            Self::Prices => Setting {
                name: "prices",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: COST,
                default: "",
                help: "A YAML or JSON file of prices, in place of the built-in ones.",
            },
            Self::ClaudeModel => Setting {
                name: "claude-model",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: MODELS,
                default: "`claude-opus-5`",
                help: "The model that Anthropic's API counts with.",
            },
            Self::GeminiModel => Setting {
                name: "gemini-model",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: MODELS,
                default: "`gemini-3.1-pro-preview`",
                help: "The model that Gemini's API counts with.",
            },
            Self::Config => Setting {
                name: "config",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: ALL,
                default: "`.mcp-cost.yml` or `.github/mcp-cost.yml`",
                help: "The config file.",
            },
            Self::GithubToken => Setting {
                name: "github-token",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: NO_FLAG,
                default: "the job's token",
                help: "The token for comments and commits. In the environment, `GITHUB_TOKEN`.",
            },
            Self::AnthropicApiKey => Setting {
                name: "anthropic-api-key",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: NO_FLAG,
                default: "",
                help: "A key for measured Claude counts. In the environment, `ANTHROPIC_API_KEY`.",
            },
            Self::GeminiApiKey => Setting {
                name: "gemini-api-key",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: NO_FLAG,
                default: "",
                help: "A key for measured Gemini counts. In the environment, `GEMINI_API_KEY`.",
            },
        }
    }

    pub fn is_about_the_gate(self) -> bool {
        [GATE, HISTORY].contains(&self.setting().commands) && self != Self::Output
    }
}
