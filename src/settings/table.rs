//! Every setting, once. The flags, the action's inputs, the config's keys and its schema come from here.

use super::value::ValueType::{self, *};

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

const SERVER: &[&str] = &["measure", "check", "profile", "init", "action"];
pub const LAUNCH: &[&str] = &["measure", "check", "profile", "init", "stack", "sweep", "action"];
const GATE: &[&str] = &["check", "action"];
const TOTAL: &[&str] = &["check", "stack", "action"];
const COMPARE: &[&str] = &["check", "diff", "action"];
const ANALYSIS: &[&str] = &["check", "profile", "action"];
const BADGE: &[&str] = &["measure", "sweep", "site", "action"];
const COST: &[&str] = &["profile", "stack", "site", "action"];
const MODELS: &[&str] = &["profile", "action"];
const ACTION: &[&str] = &["action"];
const ALL: &[&str] = &["measure", "check", "diff", "profile", "stack", "action"];
const NO_FLAG: &[&str] = &[];

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    Setting { name: "name", value_type: Text, place: Place::Server, commands: SERVER, default: "the repository's name in the action, else the server's own",
        help: "Keys the files, the comment and the badge. With `servers` in the config, it selects one." },
    Setting { name: "command", value_type: Command, place: Place::Server, commands: SERVER, default: "",
        help: "The command that starts the server. It is split like shell words and run without a shell." },
    Setting { name: "url", value_type: Url, place: Place::Server, commands: SERVER, default: "",
        help: "The server's address. With `command`, the server is started first." },
    Setting { name: "from", value_type: Text, place: Place::Server, commands: SERVER, default: "",
        help: "A saved tool list, in place of a server. `-` is standard input." },
    Setting { name: "env", value_type: Variables, place: Place::Server, commands: SERVER, default: "",
        help: "Variables for the server, as `NAME=value`. Only their names are recorded." },
    Setting { name: "headers", value_type: Headers, place: Place::Server, commands: SERVER, default: "",
        help: "HTTP headers, as `Name: value`. Only their names are recorded." },
    Setting { name: "auth-scope", value_type: Text, place: Place::Server, commands: SERVER, default: "",
        help: "Free text that records which credential the list was seen with." },
    Setting { name: "working-directory", value_type: Text, place: Place::Server, commands: SERVER, default: "`.`",
        help: "Where the server starts." },
    Setting { name: "docker", value_type: Switch, place: Place::Server, commands: LAUNCH, default: "`false`",
        help: "Run the command in a throwaway container, with no mounts and none of our environment." },
    Setting { name: "docker-image", value_type: Text, place: Place::Server, commands: LAUNCH, default: "a Node or uv image, by the command",
        help: "The image for `docker`. Giving one turns `docker` on." },
    Setting { name: "timeout", value_type: Duration, place: Place::Server, commands: LAUNCH, default: "`60s`",
        help: "For each launch and each probe: `90s`, `2m`, `500ms`. A bare number is seconds, or milliseconds from 1000 up." },
    Setting { name: "protocol", value_type: Choice(&["auto", "legacy", "modern"]), place: Place::Server, commands: LAUNCH, default: "`auto`",
        help: "`auto` opens with `initialize` and moves to `server/discover` if refused; `legacy` or `modern` pins one." },
    Setting { name: "launches", value_type: Range(1, 20), place: Place::Server, commands: LAUNCH, default: "`2`",
        help: "How many times to list the server. Lists that differ make it `dynamic`, and the largest counts." },
    Setting { name: "settle", value_type: Duration, place: Place::Server, commands: LAUNCH, default: "by the server's behaviour",
        help: "How long to listen for tools that the server registers late." },
    Setting { name: "client-name", value_type: Text, place: Place::Server, commands: LAUNCH, default: "`mcp-cost`",
        help: "The name that we give the server, whose list may depend on it." },
    Setting { name: "client-capabilities", value_type: Object, place: Place::Server, commands: LAUNCH, default: "`{}`",
        help: "The capabilities that we declare, as a JSON object." },
    Setting { name: "max-tokens", value_type: Limit, place: Place::Server, commands: TOTAL, default: "",
        help: "The budget for all tools together." },
    Setting { name: "max-tools", value_type: Limit, place: Place::Server, commands: GATE, default: "",
        help: "The budget for the number of tools." },
    Setting { name: "max-instruction-tokens", value_type: Limit, place: Place::Server, commands: GATE, default: "",
        help: "The budget for the server's instructions." },
    Setting { name: "max-tool-tokens", value_type: Limit, place: Place::Server, commands: GATE, default: "",
        help: "The budget for each tool." },
    Setting { name: "max-description-tokens", value_type: Limit, place: Place::Server, commands: GATE, default: "",
        help: "The budget for each tool's description." },
    Setting { name: "tool-budgets", value_type: Budgets, place: Place::Server, commands: GATE, default: "",
        help: "Exceptions to `max-tool-tokens`, as `name or glob: count`. The exact name wins, then the longest glob." },
    Setting { name: "threshold-percent", value_type: Percent, place: Place::Server, commands: TOTAL, default: "`5`, unless `threshold-absolute` is set",
        help: "The most growth over the baseline, in percent, or `off`." },
    Setting { name: "threshold-absolute", value_type: Limit, place: Place::Server, commands: TOTAL, default: "",
        help: "The most growth over the baseline, in tokens, or `off`." },
    Setting { name: "basis", value_type: Choice(&["wire", "model"]), place: Place::Server, commands: COMPARE, default: "`wire`",
        help: "The view that budgets and deltas use. The badge is always `wire`." },
    Setting { name: "fail-on-breaking", value_type: Switch, place: Place::Server, commands: GATE, default: "`false`",
        help: "Fail when a tool or a parameter is removed, renamed, narrowed or newly required." },
    Setting { name: "fail-on-lint", value_type: Choice(&["error", "warning", "info", "off"]), place: Place::Server, commands: GATE, default: "`off`",
        help: "Fail on lint findings of this level or graver: `error`, `warning` or `info`." },
    Setting { name: "min-grade", value_type: Choice(&["A", "B", "C", "D", "F", "off"]), place: Place::Server, commands: GATE, default: "`off`",
        help: "Fail below this hygiene grade, from `A` to `D`." },
    Setting { name: "ignore", value_type: Rules, place: Place::Server, commands: ANALYSIS, default: "",
        help: "Lint rules and savings to silence, as `rule` or `rule:tool-glob`." },
    Setting { name: "probes", value_type: Probes, place: Place::ConfigOnly, commands: NO_FLAG, default: "",
        help: "Calls whose answers are sized." },
    Setting { name: "allow-empty", value_type: Switch, place: Place::Server, commands: GATE, default: "`false`",
        help: "Accept a server with no tools." },
    Setting { name: "baseline", value_type: Text, place: Place::Server, commands: TOTAL, default: "",
        help: "A saved list to compare with, in place of the history." },
    Setting { name: "baseline-command", value_type: Command, place: Place::Server, commands: GATE, default: "",
        help: "A server to launch and compare with, such as the last release, in place of the history." },
    Setting { name: "accept-label", value_type: Text, place: Place::Run, commands: ACTION, default: "`mcp-cost: accept`",
        help: "The pull request label that accepts growth and breaking changes." },
    Setting { name: "accept", value_type: Switch, place: Place::Run, commands: TOTAL, default: "`false`",
        help: "Accept growth and breaking changes in this run. It never waives a budget." },
    Setting { name: "fail", value_type: Switch, place: Place::Server, commands: TOTAL, default: "`true`",
        help: "`false` only reports a broken limit: the step succeeds and publishes, and `passed` is false." },
    Setting { name: "comment", value_type: Choice(&["changes", "always", "never"]), place: Place::Run, commands: ACTION, default: "`changes`",
        help: "`changes` comments when there is news and keeps that comment current; or `always`, or `never`." },
    Setting { name: "max-tool-changes", value_type: Range(0, i64::MAX), place: Place::Run, commands: COMPARE, default: "`10`",
        help: "How many rows of a table are shown unfolded; 0 is all." },
    Setting { name: "publish", value_type: Switch, place: Place::Run, commands: ACTION, default: "`true`",
        help: "Commit the badge and the history." },
    Setting { name: "publish-from", value_type: List, place: Place::Run, commands: GATE, default: "the default branch",
        help: "The branches, or globs, whose runs publish. Only the first moves the badge." },
    Setting { name: "publish-branch", value_type: Text, place: Place::Run, commands: GATE, default: "`mcp-cost`",
        help: "The branch to commit to." },
    Setting { name: "publish-dir", value_type: Folder, place: Place::Run, commands: GATE, default: "the root",
        help: "The folder to commit to. It is needed on a branch that the action did not create." },
    Setting { name: "badge-label", value_type: Text, place: Place::Server, commands: BADGE, default: "`context cost`",
        help: "The badge's left half." },
    Setting { name: "output", value_type: Text, place: Place::Run, commands: TOTAL, default: "",
        help: "Where to save the report as JSON." },
    Setting { name: "from-report", value_type: Text, place: Place::Run, commands: ACTION, default: "",
        help: "A saved report to post, in a `workflow_run` workflow, on a fork's pull request." },
    Setting { name: "stack", value_type: List, place: Place::Run, commands: ACTION, default: "",
        help: "MCP client configs or measurements whose servers are gated together, in place of one server." },
    Setting { name: "context", value_type: Range(1, i64::MAX), place: Place::Run, commands: COST, default: "`200000`",
        help: "The size of the context window, in tokens." },
    Setting { name: "prices", value_type: Text, place: Place::Run, commands: COST, default: "",
        help: "A YAML or JSON file of prices, in place of the built-in ones." },
    Setting { name: "claude-model", value_type: Text, place: Place::Run, commands: MODELS, default: "`claude-opus-5`",
        help: "The model that Anthropic's API counts with." },
    Setting { name: "gemini-model", value_type: Text, place: Place::Run, commands: MODELS, default: "`gemini-3.1-pro-preview`",
        help: "The model that Gemini's API counts with." },
    Setting { name: "config", value_type: Text, place: Place::InputOnly, commands: ALL, default: "`.mcp-cost.yml` or `.github/mcp-cost.yml`",
        help: "The config file." },
    Setting { name: "github-token", value_type: Text, place: Place::InputOnly, commands: NO_FLAG, default: "the job's token",
        help: "The token for comments and commits. In the environment, `GITHUB_TOKEN`." },
    Setting { name: "anthropic-api-key", value_type: Text, place: Place::InputOnly, commands: NO_FLAG, default: "",
        help: "A key for measured Claude counts. In the environment, `ANTHROPIC_API_KEY`." },
    Setting { name: "gemini-api-key", value_type: Text, place: Place::InputOnly, commands: NO_FLAG, default: "",
        help: "A key for measured Gemini counts. In the environment, `GEMINI_API_KEY`." },
];

impl Setting {
    pub fn is_about_the_gate(&self) -> bool {
        [GATE, TOTAL].contains(&self.commands) && self.name != "output"
    }
}

pub fn find(name: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.name == name)
}

/// Says that `typed` is no setting, and which one was probably meant.
pub fn unknown(typed: &str, also_known: &[&'static str]) -> String {
    let known = SETTINGS.iter().map(|setting| setting.name).chain(also_known.iter().copied());
    let nearest = match typed {
        // The keys of a client's MCP config.
        "args" => "command",
        "cwd" => "working-directory",
        _ => crate::base::words::nearest(typed, known).unwrap_or_default(),
    };
    format!("{} is not a setting; the nearest is `{nearest}`", crate::base::words::quoted(typed))
}
