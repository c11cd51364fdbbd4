//! The settings of a stack.

use super::resolve::{lasting_acceptance, read_config};
use super::{Key, Layer, RunSettings, ServerSettings};
use crate::base::error::UsageError;
use crate::gate::{Limits, Warning};

/// The gate's settings that cannot hold for a stack, and why. To pass over one would be a wrong
/// pass.
const REFUSED: [(Key, &str); 3] = [
    (
        Key::Against,
        "its servers are not built from this repository. Save a report with `output`, and give that as `baseline`",
    ),
    (
        Key::Probes,
        "a probe is a call to one server. Gate that server in a step of its own",
    ),
    (
        Key::BaselineCommand,
        "it starts one server. Save a report with `output`, and give that as `baseline`",
    ),
];
/// A client's config gives these for each of its servers.
const UNUSED: [Key; 6] = [
    Key::Env,
    Key::Headers,
    Key::WorkingDirectory,
    Key::AuthScope,
    Key::Install,
    Key::Build,
];

pub struct StackSettings {
    pub run: RunSettings,
    pub name: Option<String>,
    pub limits: Limits,
    pub baseline: Option<String>,
    pub report_only: bool,
    pub warnings: Vec<Warning>,
    launching: Layer,
}

impl StackSettings {
    pub fn load(given: &Layer) -> Result<Self, UsageError> {
        let config = read_config(given)?.top;
        // A config that is about the repository's own server says nothing of a stack.
        let is_about_a_stack = given.has(Key::Config) || !config.list(Key::Stack).is_empty();
        let accepts_for_good = if is_about_a_stack {
            lasting_acceptance(&config)
        } else {
            None
        };
        let layer = if is_about_a_stack {
            config.under(given)
        } else {
            given.clone()
        };
        if let Some((key, reason)) = REFUSED.into_iter().find(|&(key, _)| layer.has(key)) {
            return Err(UsageError::new(format!(
                "`{}` cannot apply to a stack, because {reason}.",
                key.name()
            )));
        }
        let unused = UNUSED.into_iter().filter(|&key| layer.has(key));
        let gated = ServerSettings::from(&layer);
        Ok(Self {
            run: RunSettings::from(&layer),
            name: gated.name,
            limits: gated.limits,
            baseline: gated.baseline,
            report_only: gated.report_only,
            warnings: unused
                .map(|key| Warning::UnusedByStack(key.name()))
                .chain(accepts_for_good)
                .collect(),
            launching: layer.for_launching(),
        })
    }

    /// `entry` is what the client's config says of the server.
    pub fn of_member(&self, entry: &Layer) -> ServerSettings {
        ServerSettings::from(&self.launching.under(entry))
    }
}
