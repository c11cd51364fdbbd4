//! Every setting, once. A field gives the flag, the action's input, the config's key, its schema
//! and its row in the manual.
//!
//! The field's type says how a value is read, and its comment is the help. A last sentence that
//! opens with `Default:` describes the default. `commands` names the commands that have the flag,
//! and `place` says where else the setting may stand. A `group` heads its setting and those after it.

use mcp_cost_core::clients::{Basis, Client, ClientSet};
use mcp_cost_core::gate::ProbeBudget;
use mcp_cost_core::quality::hygiene::Grade;
use mcp_cost_core::rules::ignore::IgnoreList;
use mcp_cost_core::text::phrases::{quoted, series};
use mcp_cost_io::mcp::{Probe, Protocol};
use merge::Merge;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::probes::{self, ProbeKeys};
use super::raw_value::Given;
use super::values::{
    CommandLine, CommentMode, Count, FilePath, Folder, Headers, JsonObject, Limit, LintChoice,
    List, Percent, Script, Time, ToolBudgets, Variables, WebUrl,
};

const SERVER: &[&str] = &[
    "measure", "check", "profile", "view", "trial", "history", "tighten", "init", "action",
];
const LAUNCH: &[&str] = &[
    "measure", "check", "profile", "view", "trial", "history", "tighten", "init", "stack", "sweep",
    "action",
];
pub(super) const HISTORY: &[&str] = &["check", "trial", "history", "action"];
pub(super) const GATE: &[&str] = &["check", "stack", "action"];
pub(super) const BASELINE: &[&str] = &["check", "trial", "stack", "action"];
const COMPARE: &[&str] = &["check", "diff", "stack", "action"];
const ANALYSIS: &[&str] = &["check", "diff", "profile", "stack", "action"];
const BADGE: &[&str] = &["measure", "sweep", "site", "action"];
const COST: &[&str] = &["profile", "stack", "site", "action"];
const MODELS: &[&str] = &["profile", "sweep", "action"];
const FINDINGS: &[&str] = &["check", "profile", "action"];
const TASKS: &[&str] = &["check", "diff", "profile", "trial", "init", "action"];
const TASK_GATE: &[&str] = &["check", "action"];
const ACTION: &[&str] = &["action"];
const ALL: &[&str] = &[
    "measure", "check", "diff", "profile", "view", "trial", "history", "tighten", "stack", "action",
];
const NO_FLAG: &[&str] = &[];

/// The settings that one place gives, such as the flags or an entry of the config. They are in the
/// order of the manual and of `--help`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, Merge)]
#[serde(rename_all = "kebab-case", default)]
pub struct Settings {
    /// The path of the config file. Default: `.mcp-cost.yml` or `.github/mcp-cost.yml`.
    #[schemars(extend("commands" = ALL, "place" = Scope::InputOnly, "group" = "The server", "placeholder" = "FILE"))]
    pub config: Given<FilePath>,

    /// The server's name in the comment, the badge and the published files. If the config lists
    /// several servers, it chooses one of them. Default: the repository's name in the action, else
    /// the server's own.
    #[schemars(extend("commands" = SERVER, "placeholder" = "NAME"))]
    pub name: Given<String>,

    /// The command that starts the server, such as `node dist/index.js`. It is split into words as
    /// a shell would split it, but a path keeps its backslashes and no shell runs it.
    #[schemars(extend("commands" = SERVER))]
    pub command: Given<CommandLine>,

    /// The address of a server that uses HTTP. If `command` is set too, that command is started
    /// first.
    #[schemars(extend("commands" = SERVER))]
    pub url: Given<WebUrl>,

    /// A file that holds the server's tool list, or a folder with one tool in each file. It is read
    /// instead of starting a server. `-` reads standard input.
    #[schemars(extend("commands" = SERVER, "placeholder" = "FILE"))]
    pub from: Given<FilePath>,

    /// Environment variables for the server, each as `NAME=value`. Their names are recorded, but
    /// never their values.
    #[schemars(extend("commands" = SERVER, "placeholder" = "NAME=VALUE"))]
    pub env: Given<Variables>,

    /// HTTP headers to send to the server, each as `Name: value`. Their names are recorded, but
    /// never their values.
    #[schemars(extend("commands" = SERVER))]
    pub headers: Given<Headers>,

    /// A note that is saved with the measurement, to say which kind of credential the server was
    /// given.
    #[schemars(extend("commands" = SERVER))]
    pub auth_scope: Given<String>,

    /// The folder in which the server starts, and in which `install` and `build` run. Default: `.`.
    #[schemars(extend("commands" = SERVER, "placeholder" = "FOLDER"))]
    pub working_directory: Given<FilePath>,

    /// Shell commands that install the dependencies, such as `npm ci`. They run before `build` in
    /// the temporary checkouts that `against` and `history --tags` make.
    #[schemars(extend("commands" = SERVER))]
    pub install: Given<Script>,

    /// Shell commands that build the server. They run before it is measured on the command line,
    /// and in each temporary checkout. In the action, the workflow's own steps build the workspace.
    #[schemars(extend("commands" = SERVER))]
    pub build: Given<Script>,

    /// Config files of MCP clients, or saved measurements. All the servers in them are checked
    /// together, instead of one server.
    #[schemars(extend("commands" = ACTION, "place" = Scope::Run))]
    pub stack: Given<List>,

    /// Run the command in a temporary container, which sees none of your files and only the
    /// variables in `env`. Default: `false`.
    #[schemars(extend("commands" = LAUNCH, "group" = "Launching"))]
    pub docker: Given<bool>,

    /// The container image that `docker` uses. Setting it turns `docker` on. Default: a Node or uv
    /// image, by the command.
    #[schemars(extend("commands" = LAUNCH))]
    pub docker_image: Given<String>,

    /// How long to wait for the tool list, and for each probe, such as `90s`, `2m` or `500ms`. A
    /// number without a unit means seconds, and from 1000 up it needs one. Only
    /// `measure --timeout` takes such a number as milliseconds. Default: `60s`.
    #[schemars(extend("commands" = LAUNCH))]
    pub timeout: Given<Time>,

    /// How to open the connection. `legacy` sends `initialize`, `modern` sends `server/discover`,
    /// and `auto` tries them in that order. Default: `auto`.
    #[schemars(extend("commands" = LAUNCH))]
    pub protocol: Given<Protocol>,

    /// How many times to start the server and list its tools. If the lists differ, the largest one
    /// counts and the server is marked as `dynamic`. Default: `2`.
    #[schemars(extend("commands" = LAUNCH))]
    pub launches: Given<Count<1, 20>>,

    /// How long to keep listening for tools that the server adds after it has started. `0s` does not
    /// wait. Default: one second, if the server declares that its list can change.
    #[schemars(extend("commands" = LAUNCH))]
    pub settle: Given<Time<true>>,

    /// The name by which mcp-cost introduces itself to the server. Some servers list other tools
    /// for other clients. Default: `mcp-cost`.
    #[schemars(extend("commands" = LAUNCH))]
    pub client_name: Given<String>,

    /// The capabilities that mcp-cost declares to the server, as a JSON object. Default: `{}`.
    #[schemars(extend("commands" = LAUNCH))]
    pub client_capabilities: Given<JsonObject>,

    /// The most tokens that all tools together may take.
    #[schemars(extend("commands" = GATE, "group" = "Budgets and growth"))]
    pub max_tokens: Given<Limit>,

    /// The most tools that the server may list.
    #[schemars(extend("commands" = GATE))]
    pub max_tools: Given<Limit>,

    /// The most tokens that the server's instructions may take.
    #[schemars(extend("commands" = GATE))]
    pub max_instruction_tokens: Given<Limit>,

    /// The most tokens that any one tool may take.
    #[schemars(extend("commands" = GATE))]
    pub max_tool_tokens: Given<Limit>,

    /// The most tokens that any one tool's description may take.
    #[schemars(extend("commands" = GATE))]
    pub max_description_tokens: Given<Limit>,

    /// The most tokens that the tools and the instructions together may take.
    #[schemars(extend("commands" = GATE))]
    pub max_total_tokens: Given<Limit>,

    /// The most bytes that the tool list may take, as compact JSON in UTF-8.
    #[schemars(extend("commands" = GATE))]
    pub max_bytes: Given<Limit>,

    /// The most bytes that any one tool may take, as compact JSON in UTF-8.
    #[schemars(extend("commands" = GATE))]
    pub max_tool_bytes: Given<Limit>,

    /// The most characters that any one tool's description may have. They are counted in UTF-16
    /// units, as clients count them.
    #[schemars(extend("commands" = GATE))]
    pub max_description_chars: Given<Limit>,

    /// Budgets for single tools that replace `max-tool-tokens`, each as `name: tokens`. A name may
    /// hold `*`. An exact name wins, and then the longest pattern.
    #[schemars(extend("commands" = GATE))]
    pub tool_budgets: Given<ToolBudgets>,

    /// Fail when the tools and instructions grow by more than this percentage since the baseline,
    /// which is the earlier measurement. `off` allows any growth. Default: with neither threshold
    /// set, 5% or 100 tokens, whichever is more.
    #[schemars(extend("commands" = GATE))]
    pub threshold_percent: Given<Percent>,

    /// Fail when the tools and instructions grow by more than this many tokens since the baseline.
    /// `off` allows any growth.
    #[schemars(extend("commands" = GATE))]
    pub threshold_absolute: Given<Limit>,

    #[schemars(description = basis_help(), extend("commands" = COMPARE))]
    pub basis: Given<Basis>,

    /// Calls to make to the server, so that the size of each answer is measured.
    #[schemars(with = "Vec<ProbeKeys>", extend("commands" = NO_FLAG, "place" = Scope::ConfigOnly))]
    #[serde(deserialize_with = "probes::read", skip_serializing)]
    #[merge(strategy = merge::option::overwrite_none)]
    pub probes: Option<Vec<(Probe, ProbeBudget)>>,

    /// Fail when a change breaks callers, as a removed tool, a narrowed parameter or a removed
    /// output field does. Default: `false`.
    #[schemars(extend("commands" = GATE, "group" = "Checks"))]
    pub fail_on_breaking: Given<bool>,

    /// Fail on lint findings of this level or graver: `error`, `warning` or `info`. It also takes
    /// the names of lint rules and of cuts, such as `generated-title`. Default: `off`.
    #[schemars(extend("commands" = GATE))]
    pub fail_on_lint: Given<LintChoice>,

    /// Fail when the hygiene grade is below this one, from `A` to `D`. The grade looks at the form
    /// of names and descriptions, and cannot tell whether they are right. Default: `off`.
    #[schemars(extend("commands" = GATE))]
    pub min_grade: Given<Option<Grade>>,

    #[schemars(description = clients_help(), extend("commands" = ANALYSIS))]
    pub clients: Given<ClientSet>,

    /// With `true`, fail whenever one of `clients` would lose a tool or the server, or have its
    /// requests refused. With `false`, never. Default: fail on a new loss in a captured client,
    /// until it is accepted.
    #[schemars(extend("commands" = GATE))]
    pub fail_on_client: Given<bool>,

    /// A file of tasks or test cases, each of which is a user's request and the tool that should serve
    /// it. Reports then say whether the clients' searches still find those tools.
    #[schemars(extend("commands" = TASKS, "placeholder" = "FILE"))]
    pub tasks: Given<FilePath>,

    /// Fail when a search that found a task's tool in the baseline no longer does. Default: `false`.
    #[schemars(extend("commands" = TASK_GATE))]
    pub fail_on_task: Given<bool>,

    /// Lint rules, client rules and kinds of cuts to leave out. Write `rule` for all tools, or
    /// `rule:pattern` for some. `breaking:beta_*` exempts those tools from `fail-on-breaking`.
    #[schemars(extend("commands" = ANALYSIS))]
    pub ignore: Given<IgnoreList>,

    /// Let a server pass although it lists no tools. Default: `false`.
    #[schemars(extend("commands" = GATE))]
    pub allow_empty: Given<bool>,

    /// The pull request label that accepts growth, damage, breaking changes, lost tasks and new
    /// losses in clients. Default: `mcp-cost: accept`.
    #[schemars(extend("commands" = ACTION, "place" = Scope::Run))]
    pub accept_label: Given<String>,

    /// Accept in this run all that the label would. A broken budget still fails. Default: `false`.
    #[schemars(extend("commands" = GATE, "place" = Scope::Run))]
    pub accept: Given<bool>,

    /// With `false`, a broken limit is only reported. The step then succeeds and publishes, and the
    /// output `passed` is false. Default: `true`.
    #[schemars(extend("commands" = GATE))]
    pub fail: Given<bool>,

    /// A saved tool list to compare with, instead of the last published measurement. With several
    /// servers, give the folder that `measure --out` wrote.
    #[schemars(extend("commands" = BASELINE, "group" = "The baseline", "placeholder" = "FILE"))]
    pub baseline: Given<FilePath>,

    /// The command of another server to compare with, such as your last release, instead of the
    /// last published measurement.
    #[schemars(extend("commands" = BASELINE))]
    pub baseline_command: Given<CommandLine>,

    /// A git branch, tag or commit to compare with, instead of the last published measurement. It
    /// is built and measured in a temporary checkout. For a branch, the last commit that it shares
    /// with `HEAD` is used.
    #[schemars(extend("commands" = BASELINE, "placeholder" = "REF"))]
    pub against: Given<String>,

    /// Keep the last checkout of an earlier commit for a day, so that `install` need not run again.
    /// Default: `true`.
    #[schemars(extend("commands" = HISTORY, "place" = Scope::Run))]
    pub cache: Given<bool>,

    /// When to comment on a pull request. `changes` comments once there is something to report, and
    /// then keeps that comment up to date. The others are `always` and `never`. Default: `changes`.
    #[schemars(extend("commands" = ACTION, "place" = Scope::Run, "group" = "Reports"))]
    pub comment: Given<CommentMode>,

    /// How many rows of each table are shown before the rest is folded away. 0 shows all. Default:
    /// `10`.
    #[schemars(extend("commands" = COMPARE, "place" = Scope::Run))]
    pub max_tool_changes: Given<Count<0>>,

    /// The file in which to save the report as JSON.
    #[schemars(extend("commands" = GATE, "place" = Scope::Run, "placeholder" = "FILE"))]
    pub output: Given<FilePath>,

    /// Where to save the broken limits, client problems, lint findings and cuts as SARIF, the
    /// format of GitHub's code scanning.
    #[schemars(extend("commands" = FINDINGS, "place" = Scope::Run, "placeholder" = "FILE"))]
    pub sarif: Given<FilePath>,

    /// A saved report to post as a comment, without measuring. A `workflow_run` workflow uses it to
    /// comment on pull requests from forks.
    #[schemars(extend("commands" = ACTION, "place" = Scope::Run))]
    pub from_report: Given<FilePath>,

    /// Commit the badge and the history of measurements to the data branch. Default: `true`.
    #[schemars(extend("commands" = ACTION, "place" = Scope::Run, "group" = "Publishing"))]
    pub publish: Given<bool>,

    /// The branches whose runs are recorded on the data branch. A name may hold `*`. The badge
    /// follows the first one. Default: the default branch.
    #[schemars(extend("commands" = HISTORY, "place" = Scope::Run))]
    pub publish_from: Given<List>,

    /// The name of the data branch, which holds the badge and the history of measurements. The
    /// action creates it. Default: `mcp-cost`.
    #[schemars(extend("commands" = HISTORY, "place" = Scope::Run))]
    pub publish_branch: Given<String>,

    /// The folder of the data branch to commit to. It is required if that branch also holds other
    /// files. Default: the root.
    #[schemars(extend("commands" = HISTORY, "place" = Scope::Run))]
    pub publish_dir: Given<Folder>,

    /// The text on the left side of the badge. Default: `context cost`.
    #[schemars(extend("commands" = BADGE))]
    pub badge_label: Given<String>,

    /// The token with which the action comments and commits. It can also be given as the variable
    /// `GITHUB_TOKEN`. Default: the job's token.
    #[schemars(extend("commands" = NO_FLAG, "place" = Scope::InputOnly))]
    pub github_token: Given<String>,

    /// The size of the model's context window, in tokens. Default: `200000`.
    #[schemars(extend("commands" = COST, "place" = Scope::Run, "group" = "Prices and providers"))]
    pub context: Given<Count<1>>,

    /// A YAML or JSON file of token prices to use instead of the built-in ones.
    #[schemars(extend("commands" = COST, "place" = Scope::Run, "placeholder" = "FILE"))]
    pub prices: Given<FilePath>,

    /// Send the tool list to Anthropic's and Gemini's APIs, so that they count it too. Each is asked
    /// if its key is set, as `ANTHROPIC_API_KEY` or `GEMINI_API_KEY`. Default: `false`.
    #[schemars(extend("commands" = MODELS, "place" = Scope::Run))]
    pub provider_counts: Given<bool>,

    /// The model for which Anthropic's API counts the tokens. Default: `claude-opus-5`.
    #[schemars(extend("commands" = MODELS, "place" = Scope::Run))]
    pub claude_model: Given<String>,

    /// The model for which Gemini's API counts the tokens. Default: `gemini-3.1-pro-preview`.
    #[schemars(extend("commands" = MODELS, "place" = Scope::Run))]
    pub gemini_model: Given<String>,

    /// With this key, the tool list is sent to Anthropic's API, which counts it for Claude.
    #[schemars(extend("commands" = NO_FLAG, "place" = Scope::InputOnly))]
    pub anthropic_api_key: Given<String>,

    /// With this key, the tool list is sent to Gemini's API, which counts it for Gemini.
    #[schemars(extend("commands" = NO_FLAG, "place" = Scope::InputOnly))]
    pub gemini_api_key: Given<String>,
}

fn basis_help() -> String {
    let mut clients: Vec<_> = Client::counted().map(quoted_id).collect();
    let last = clients.pop().unwrap_or_default();
    format!(
        "What is counted for budgets and growth. `wire` is the whole tool list as the server sends \
        it. `model` is only names, descriptions and input schemas, and `claude` is those as Claude \
        counts them. {} or {last} is what that \
        client sends with every tool loaded. The badge always shows `wire`. Default: `model`.",
        clients.join(", ")
    )
}

fn clients_help() -> String {
    let (apis, programs): (Vec<_>, Vec<_>) =
        Client::iter().partition(|client| client.id().ends_with("-api"));
    format!(
        "The MCP clients to check the tools against: {}. For programs that pass tools straight to \
        a provider, there are {}. Default: `all`.",
        series(programs.into_iter().map(quoted_id), usize::MAX),
        series(apis.into_iter().map(quoted_id), usize::MAX),
    )
}

fn quoted_id(client: Client) -> String {
    quoted(client.id())
}

/// Where a setting may stand, besides the flags of its commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    /// An input, or a config key at the top or in a server's entry.
    #[default]
    Server,
    /// An input, or a config key at the top.
    Run,
    /// A config key, at the top or in a server's entry.
    ConfigOnly,
    /// An input, and never a config key.
    InputOnly,
}
