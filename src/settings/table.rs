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
                help: "The server's name in the comment, the badge and the published files. If the config lists several servers, it chooses one of them.",
            },
            Self::Command => Setting {
                name: "command",
                value_type: ValueType::Command,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "The command that starts the server, such as `node dist/index.js`. It is split into words as a shell would split it, but no shell runs it.",
            },
            Self::Url => Setting {
                name: "url",
                value_type: ValueType::Url,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "The address of a server that uses HTTP. If `command` is set too, that command is started first.",
            },
            Self::From => Setting {
                name: "from",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "A file that holds the server's tool list, or a folder with one tool in each file. It is read instead of starting a server. `-` reads standard input.",
            },
            Self::Env => Setting {
                name: "env",
                value_type: ValueType::Variables,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "Environment variables for the server, each as `NAME=value`. Their names are recorded, but never their values.",
            },
            Self::Headers => Setting {
                name: "headers",
                value_type: ValueType::Headers,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "HTTP headers to send to the server, each as `Name: value`. Their names are recorded, but never their values.",
            },
            Self::AuthScope => Setting {
                name: "auth-scope",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: SERVER,
                default: "",
                help: "A note that is saved with the measurement, to say which kind of credential the server was given.",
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
                help: "Run the command in a temporary container, which sees none of your files and only the variables in `env`.",
            },
            Self::DockerImage => Setting {
                name: "docker-image",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: LAUNCH,
                default: "a Node or uv image, by the command",
                help: "The container image that `docker` uses. Setting it turns `docker` on.",
            },
            Self::Timeout => Setting {
                name: "timeout",
                value_type: ValueType::Duration,
                place: Place::Server,
                commands: LAUNCH,
                default: "`60s`",
                help: "How long to wait for the tool list, and for each probe, such as `90s`, `2m` or `500ms`. A number without a unit means seconds, or milliseconds from 1000 up.",
            },
            Self::Protocol => Setting {
                name: "protocol",
                value_type: ValueType::Choice(&["auto", "legacy", "modern"]),
                place: Place::Server,
                commands: LAUNCH,
                default: "`auto`",
                help: "How to open the connection. `legacy` sends `initialize`, `modern` sends `server/discover`, and `auto` tries them in that order.",
            },
            Self::Launches => Setting {
                name: "launches",
                value_type: ValueType::Range(1, 20),
                place: Place::Server,
                commands: LAUNCH,
                default: "2, or 1 when the gate finds the baseline's list on the first launch",
                help: "How many times to start the server and list its tools. If the lists differ, the largest one counts and the server is marked as `dynamic`.",
            },
            Self::Settle => Setting {
                name: "settle",
                value_type: ValueType::Duration,
                place: Place::Server,
                commands: LAUNCH,
                default: "by the server's behaviour",
                help: "How long to keep listening for tools that the server adds after it has started.",
            },
            Self::ClientName => Setting {
                name: "client-name",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: LAUNCH,
                default: "`mcp-cost`",
                help: "The name by which mcp-cost introduces itself to the server. Some servers list other tools for other clients.",
            },
            Self::ClientCapabilities => Setting {
                name: "client-capabilities",
                value_type: ValueType::Object,
                place: Place::Server,
                commands: LAUNCH,
                default: "`{}`",
                help: "The capabilities that mcp-cost declares to the server, as a JSON object.",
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
                help: "Budgets for single tools that replace `max-tool-tokens`, each as `name: tokens`. A name may hold `*`. An exact name wins, and then the longest pattern.",
            },
            Self::ThresholdPercent => Setting {
                name: "threshold-percent",
                value_type: ValueType::Percent,
                place: Place::Server,
                commands: GATE,
                default: "`5`, unless `threshold-absolute` is set",
                help: "Fail when the tools and instructions grow by more than this percentage since the baseline, which is the earlier measurement. `off` allows any growth.",
            },
            Self::ThresholdAbsolute => Setting {
                name: "threshold-absolute",
                value_type: ValueType::Limit,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "Fail when the tools and instructions grow by more than this many tokens since the baseline. `off` allows any growth.",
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
                help: "What is counted for budgets and growth. `wire` is the whole tool list as the server sends it. `model` is only names, descriptions and input schemas. `claude-code`, `codex`, `gemini-cli` or `opencode` is what that client sends with every tool loaded. The badge always shows `wire`.",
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
                help: "Fail when the hygiene grade is below this one, from `A` to `D`. The grade says how well the tools are named and described.",
            },
            Self::Clients => Setting {
                name: "clients",
                value_type: ValueType::Clients,
                place: Place::Server,
                commands: ANALYSIS,
                default: "`all`",
                help: "The MCP clients to check the tools against: `claude-code`, `codex`, `gemini-cli`, `opencode` and `vscode`. For programs that pass tools straight to a provider, there are `anthropic-api`, `openai-api` and `gemini-api`.",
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
                help: "Lint rules, client rules and kinds of cuts to leave out. Write `rule` for all tools, or `rule:pattern` for some. `breaking:beta_*` exempts those tools from `fail-on-breaking`.",
            },
            Self::Probes => Setting {
                name: "probes",
                value_type: ValueType::Probes,
                place: Place::ConfigOnly,
                commands: NO_FLAG,
                default: "",
                help: "Calls to make to the server, so that the size of each answer is measured.",
            },
            Self::AllowEmpty => Setting {
                name: "allow-empty",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: GATE,
                default: "`false`",
                help: "Let a server pass although it lists no tools.",
            },
            Self::Baseline => Setting {
                name: "baseline",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "A saved tool list to compare with, instead of the last published measurement. With several servers, give the folder that `measure --out` wrote.",
            },
            Self::BaselineCommand => Setting {
                name: "baseline-command",
                value_type: ValueType::Command,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "The command of another server to compare with, such as your last release, instead of the last published measurement.",
            },
            Self::Against => Setting {
                name: "against",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: GATE,
                default: "",
                help: "A git branch, tag or commit to compare with, instead of the last published measurement. It is built and measured in a temporary checkout. For a branch, the last commit that it shares with `HEAD` is used.",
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
                help: "Let growth and breaking changes pass in this run. A broken budget still fails.",
            },
            Self::Fail => Setting {
                name: "fail",
                value_type: ValueType::Switch,
                place: Place::Server,
                commands: GATE,
                default: "`true`",
                help: "With `false`, a broken limit is only reported. The step then succeeds and publishes, and the output `passed` is false.",
            },
            Self::Comment => Setting {
                name: "comment",
                value_type: ValueType::Choice(&["changes", "always", "never"]),
                place: Place::Run,
                commands: ACTION,
                default: "`changes`",
                help: "When to comment on a pull request. `changes` comments once there is something to report, and then keeps that comment up to date. The others are `always` and `never`.",
            },
            Self::MaxToolChanges => Setting {
                name: "max-tool-changes",
                value_type: ValueType::Range(0, i64::MAX),
                place: Place::Run,
                commands: COMPARE,
                default: "`10`",
                help: "How many rows of each table are shown before the rest is folded away. 0 shows all.",
            },
            Self::Publish => Setting {
                name: "publish",
                value_type: ValueType::Switch,
                place: Place::Run,
                commands: ACTION,
                default: "`true`",
                help: "Commit the badge and the history of measurements to the data branch.",
            },
            Self::PublishFrom => Setting {
                name: "publish-from",
                value_type: ValueType::List,
                place: Place::Run,
                commands: HISTORY,
                default: "the default branch",
                help: "The branches whose runs are recorded on the data branch. A name may hold `*`. The badge follows the first one.",
            },
            Self::PublishBranch => Setting {
                name: "publish-branch",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: HISTORY,
                default: "`mcp-cost`",
                help: "The name of the data branch, which holds the badge and the history of measurements. The action creates it.",
            },
            Self::PublishDir => Setting {
                name: "publish-dir",
                value_type: ValueType::Folder,
                place: Place::Run,
                commands: HISTORY,
                default: "the root",
                help: "The folder of the data branch to commit to. It is required if that branch also holds other files.",
            },
            Self::BadgeLabel => Setting {
                name: "badge-label",
                value_type: ValueType::Text,
                place: Place::Server,
                commands: BADGE,
                default: "`context cost`",
                help: "The text on the left side of the badge.",
            },
            Self::Output => Setting {
                name: "output",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: GATE,
                default: "",
                help: "The file in which to save the report as JSON.",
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
                help: "A saved report to post as a comment, without measuring. A `workflow_run` workflow uses it to comment on pull requests from forks.",
            },
            Self::Stack => Setting {
                name: "stack",
                value_type: ValueType::List,
                place: Place::Run,
                commands: ACTION,
                default: "",
                help: "Config files of MCP clients, or saved measurements. All the servers in them are checked together, instead of one server.",
            },
            Self::Context => Setting {
                name: "context",
                value_type: ValueType::Range(1, i64::MAX),
                place: Place::Run,
                commands: COST,
                default: "`200000`",
                help: "The size of the model's context window, in tokens.",
            },
            Self::Prices => Setting {
                name: "prices",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: COST,
                default: "",
                help: "A YAML or JSON file of token prices to use instead of the built-in ones.",
            },
            Self::ClaudeModel => Setting {
                name: "claude-model",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: MODELS,
                default: "`claude-opus-5`",
                help: "The model for which Anthropic's API counts the tokens, if there is a key.",
            },
            Self::GeminiModel => Setting {
                name: "gemini-model",
                value_type: ValueType::Text,
                place: Place::Run,
                commands: MODELS,
                default: "`gemini-3.1-pro-preview`",
                help: "The model for which Gemini's API counts the tokens, if there is a key.",
            },
            Self::Config => Setting {
                name: "config",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: ALL,
                default: "`.mcp-cost.yml` or `.github/mcp-cost.yml`",
                help: "The path of the config file.",
            },
            Self::GithubToken => Setting {
                name: "github-token",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: NO_FLAG,
                default: "the job's token",
                help: "The token with which the action comments and commits. It can also be given as the variable `GITHUB_TOKEN`.",
            },
            Self::AnthropicApiKey => Setting {
                name: "anthropic-api-key",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: NO_FLAG,
                default: "",
                help: "With this key, Anthropic's API counts the tokens for Claude too. It can also be given as the variable `ANTHROPIC_API_KEY`.",
            },
            Self::GeminiApiKey => Setting {
                name: "gemini-api-key",
                value_type: ValueType::Text,
                place: Place::InputOnly,
                commands: NO_FLAG,
                default: "",
                help: "With this key, Gemini's API counts the tokens for Gemini too. It can also be given as the variable `GEMINI_API_KEY`.",
            },
        }
    }

    pub fn is_about_the_gate(self) -> bool {
        [GATE, HISTORY].contains(&self.setting().commands) && self != Self::Output
    }
}
