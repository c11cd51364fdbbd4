//! From a stack's measured servers to its report. The action calls this too.

use mcp_cost_core::clients::Client;
use mcp_cost_core::gate::{RunKind, Verdict, Warning};
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_io::files::FileError;

use super::json::{StackDetails, StackReport};
use super::review::{EarlierServer, Member, StackReview};
use crate::run::calls::Calls;
use crate::run::calls::tally::CalledServer;
use crate::run::exit::Exit;
use crate::settings::StackSettings;

pub struct MeasuredStack<'a> {
    pub settings: &'a StackSettings,
    pub name: String,
    /// The costliest first.
    pub members: Vec<Member>,
    pub disabled: Vec<String>,
    pub unapproved: Vec<String>,
    pub unapproved_files: Vec<String>,
    /// The client that all of the configs belong to.
    pub owner: Option<Client>,
    /// The file, if the stack is one config of a client.
    pub config: Option<String>,
    pub baseline: Option<Vec<EarlierServer>>,
    pub prices: Prices,
    pub secrets: Secrets,
    pub warnings: Vec<Warning>,
}

impl MeasuredStack<'_> {
    pub fn review(&self, run_kind: RunKind) -> StackReview<'_> {
        let limits = &self.settings.gate.limits;
        let mut review = StackReview::new(
            &self.members,
            self.baseline.as_deref(),
            limits,
            run_kind,
            &self.secrets,
        );
        review.warnings.extend_from_slice(&self.warnings);
        review
    }

    /// Gives each server that was measured its part of the calls.
    pub fn add_usage(&self, report: &mut StackReport, calls: &Calls) -> Result<(), FileError> {
        let listed = self.members.iter().filter_map(|member| {
            Some(CalledServer {
                name: &member.name,
                observation: member.outcome.as_ref().ok()?,
                disabled: &member.disabled_tools,
            })
        });
        let measured = report
            .servers
            .iter_mut()
            .filter(|server| server.error.is_none());
        for (server, usage) in measured.zip(calls.usage(listed, self.owner, &self.secrets)?) {
            server.usage = Some(usage);
        }
        Ok(())
    }

    pub fn report(&self, review: &StackReview, how_to_accept: &str) -> StackReport {
        let details = StackDetails {
            name: &self.name,
            disabled_servers: &self.disabled,
            unapproved_servers: &self.unapproved,
            unapproved_configs: &self.unapproved_files,
            owner: self.owner,
            config: self.config.as_deref(),
            context: self.settings.run.context,
            prices: &self.prices,
            report_only: self.settings.gate.report_only,
            how_to_accept,
            secrets: &self.secrets,
        };
        StackReport::new(review, &details)
    }
}

pub fn exit_of(report: &StackReport) -> Exit {
    match report.verdict {
        Verdict::Error => Exit::Error,
        Verdict::Fail if !report.report_only => Exit::Failed,
        Verdict::Fail | Verdict::Pass => Exit::Passed,
    }
}
