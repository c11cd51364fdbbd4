//! The name of each setting, as a type. `table.rs` says what each one is.

use strum::IntoEnumIterator;

use crate::base::words::{nearest, quoted};
use crate::gate::Budget;

/// In the order of the manual and of `--help`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
#[expect(
    clippy::enum_variant_names,
    reason = "a variant is named after its setting"
)]
pub enum Key {
    Name,
    Command,
    Url,
    From,
    Env,
    Headers,
    AuthScope,
    WorkingDirectory,
    Install,
    Build,
    Docker,
    DockerImage,
    Timeout,
    Protocol,
    Launches,
    Settle,
    ClientName,
    ClientCapabilities,
    Budget(Budget),
    ToolBudgets,
    ThresholdPercent,
    ThresholdAbsolute,
    Basis,
    FailOnBreaking,
    FailOnLint,
    MinGrade,
    Clients,
    FailOnClient,
    Ignore,
    Probes,
    AllowEmpty,
    Baseline,
    BaselineCommand,
    Against,
    AcceptLabel,
    Accept,
    Fail,
    Comment,
    MaxToolChanges,
    Publish,
    PublishFrom,
    PublishBranch,
    PublishDir,
    BadgeLabel,
    Output,
    Sarif,
    FromReport,
    Stack,
    Context,
    Prices,
    ClaudeModel,
    GeminiModel,
    Config,
    GithubToken,
    AnthropicApiKey,
    GeminiApiKey,
}

impl Key {
    pub fn all() -> Vec<Self> {
        let mut keys = Vec::new();
        for key in Self::iter() {
            match key {
                Self::Budget(_) => keys.extend(Budget::iter().map(Self::Budget)),
                key => keys.push(key),
            }
        }
        keys
    }

    pub fn name(self) -> &'static str {
        self.setting().name
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|key| key.name() == name)
    }

    /// Says that `typed` is no setting, and which one was probably meant.
    pub fn unknown(typed: &str, also_known: &[&'static str]) -> String {
        let known = Self::all()
            .into_iter()
            .map(Self::name)
            .chain(also_known.iter().copied());
        let nearest = match typed {
            // These are keys of a client's MCP config.
            "args" => Self::Command.name(),
            "cwd" => Self::WorkingDirectory.name(),
            _ => nearest(typed, known).unwrap_or_default(),
        };
        format!(
            "{} is not a setting; the nearest is `{nearest}`",
            quoted(typed)
        )
    }
}
