//! The settings of a stack.

use mcp_cost_core::error::UsageError;
use mcp_cost_core::gate::Warning;

use super::resolve::{config_path, lasting_acceptance, read_config};
use super::{RunSettings, ServerSettings, Settings};

/// A client's config gives these for each of its servers.
const UNUSED: [&str; 6] = [
    "env",
    "headers",
    "working-directory",
    "auth-scope",
    "install",
    "build",
];

pub struct StackSettings {
    pub run: RunSettings,
    /// They hold for the stack as a whole.
    pub gate: ServerSettings,
    pub warnings: Vec<Warning>,
    pub config_file: Option<String>,
}

impl StackSettings {
    pub fn load(given: &Settings) -> Result<Self, UsageError> {
        let mut config = read_config(given)?.top;
        // A config that is about the repository's own server says nothing of a stack.
        if given.config.is_none() && config.stack.or_default().0.is_empty() {
            config = Settings::default();
        }
        Self::new(&config, given)
    }

    /// The current folder may be a stranger's, so its config applies only if it is named.
    pub fn for_discovery(given: &Settings) -> Result<Self, UsageError> {
        if given.config.is_some() {
            Self::load(given)
        } else {
            Self::new(&Settings::default(), given)
        }
    }

    fn new(config: &Settings, given: &Settings) -> Result<Self, UsageError> {
        let settings = config.overridden_by(given);
        refuse_what_cannot_apply(&settings)?;
        let by_name = settings.by_name();
        let unused = UNUSED.into_iter().filter(|name| !by_name[name].is_null());
        Ok(Self {
            config_file: config_path(given),
            run: RunSettings::from(&settings),
            gate: ServerSettings::from(&settings),
            warnings: unused
                .map(Warning::UnusedByStack)
                .chain(lasting_acceptance(config))
                .collect(),
        })
    }
}

/// Silently ignoring these settings would let the gate pass without the checks that they ask for.
fn refuse_what_cannot_apply(settings: &Settings) -> Result<(), UsageError> {
    let (name, reason) = if settings.against.text().is_some() {
        (
            "against",
            "its servers are not built from this repository. Save a report with `output`, and give that as `baseline`",
        )
    } else if settings.probes.iter().flatten().next().is_some() {
        (
            "probes",
            "a probe is a call to one server. Gate that server in a step of its own",
        )
    } else if settings.tasks.text().is_some() || *settings.fail_on_task == Some(true) {
        (
            "tasks",
            "they are searched for among the tools of one server. Gate that server in a step of its own",
        )
    } else if settings.baseline_command.is_some() {
        (
            "baseline-command",
            "it starts one server. Save a report with `output`, and give that as `baseline`",
        )
    } else {
        return Ok(());
    };
    Err(UsageError::new(format!(
        "`{name}` cannot apply to a stack, because {reason}."
    )))
}
