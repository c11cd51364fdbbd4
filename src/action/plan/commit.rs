//! The one commit that holds all of a run's files.

use mcp_cost_core::clients::Basis;
use mcp_cost_core::formats::layout::{FileChange, Layout, MARKER};
use mcp_cost_core::formats::report::ServerReport;
use mcp_cost_core::formats::violations::breaks;
use mcp_cost_core::gate::history::{Entry, History};
use mcp_cost_core::gate::{Harm, Rule};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::render;
use mcp_cost_core::render::{escape, svg};
use mcp_cost_core::report::badge_page;
use mcp_cost_core::text::phrases::{plural, series};
use mcp_cost_io::github::ApiError;

use super::{GitHub, RunContext, merges};
use crate::run::baseline::history::Lookup;
use crate::run::{Measured, results};

const MARKER_TEXT: &str =
    "This branch belongs to mcp-cost, which keeps badges and measurements here.\n";

/// Vercel would otherwise build each commit of the branch, and fail.
const NO_DEPLOYMENTS: &str = "{\"git\":{\"deploymentEnabled\":false}}\n";

/// A measurement that may go into its server's history.
pub struct Record<'a> {
    pub server: &'a Measured,
    list: &'a Observation,
    lookup: Lookup,
    entry: Entry,
}

pub struct PlannedCommit {
    pub message: String,
    pub changes: Vec<FileChange>,
}

impl<'a> Record<'a> {
    /// `None` if there is no list to record. `succeeds` is said of the whole run.
    pub fn new(
        context: &RunContext,
        server: &'a Measured,
        judged: &ServerReport,
        harm: Harm,
        lookup: Lookup,
        succeeds: bool,
    ) -> Option<Self> {
        let settings = &server.server.settings;
        let list = server.outcome.as_ref().ok()?;
        // A backend that is down can hide most of a list. As the baseline, that list would fail
        // every healthy run after it.
        let is_unsound = |rule| breaks(&judged.violations, rule);
        if is_unsound(Rule::AllowEmpty) || is_unsound(Rule::Damage) {
            return None;
        }
        let entry = Entry {
            commit: Some(context.run.commit.clone()),
            branch: Some(context.publishing_branch()?.to_owned()),
            limits: settings.limits.clone().into(),
            probes: list.facts.probes.clone(),
            delivery: list.facts.delivery,
            sdk: list.facts.resolved.sdk.clone(),
            side_sizes: list.facts.side_sizes(),
            client_tokens: judged.basis.client().and(judged.total_tokens),
            basis_tokens: judged
                .size()
                .filter(|_| !matches!(judged.basis, Basis::Wire | Basis::Model)),
            harm,
            verdict: judged.verdict,
            published: succeeds,
            is_named: settings.name.is_some(),
            ..Entry::new(
                &list.counted,
                server.date.clone(),
                settings.badge_label.clone(),
            )
        };
        Some(Self {
            server,
            list,
            lookup,
            entry,
        })
    }

    /// Whether the history needs this entry, and the run is not out of date.
    pub async fn is_due(
        &self,
        context: &RunContext<'_>,
        github: &impl GitHub,
    ) -> Result<bool, ApiError> {
        let history = &self.lookup.file.history;
        let window = github.window(&context.run.commit).await?;
        let last = history.nearest(self.entry.branch.as_deref(), &window);
        let last_commit = last.and_then(|last| last.commit.as_deref());
        let is_needed = history.is_news(&self.entry, &window)
            || merges::has_unspent_label(context, github, last_commit).await?;
        Ok(is_needed && !is_overtaken(context, github, history).await?)
    }

    pub fn holds_a_key(&self) -> bool {
        let secrets = &self.server.server.secrets;
        secrets.surely_appear_in(&self.list.counted.capture.stored())
    }

    fn into_files(self, context: &RunContext) -> Vec<FileChange> {
        let Self {
            server,
            list,
            mut lookup,
            entry,
        } = self;
        let layout = Layout::for_server(&server.name);
        let is_stored = |id: &str| lookup.captures.contains(id);
        let mut changes = results::history(
            &server.name,
            &mut lookup.file,
            entry.clone(),
            &list.counted.capture,
            is_stored,
        );
        if !context.moves_the_badge() {
            return changes;
        }
        let entries = lookup.file.history.entries.iter();
        let of_branch: Vec<_> = entries
            .filter(|other| other.branch == entry.branch)
            .collect();
        changes.push(FileChange::write(layout.trend(), svg::trend(&of_branch)));
        if entry.published {
            let measurement = render::json(&server.measurement());
            changes.extend(results::badge_and_evidence(
                &server.name,
                &server.badge(),
                measurement,
            ));
            let links = context.links();
            let page = badge_page::render(
                &server.name,
                &list.counted,
                &entry,
                &links,
                &server.server.secrets,
            );
            changes.push(FileChange::write(layout.page(), page));
        }
        changes
    }
}

/// Whether this run is out of date: a later commit of the branch has been published, or a
/// force-push has dropped this one.
async fn is_overtaken(
    context: &RunContext<'_>,
    github: &impl GitHub,
    history: &History,
) -> Result<bool, ApiError> {
    let own = context.run.commit.as_str();
    let branch = context.publishing_branch();
    let tip = github.tip(branch.unwrap_or_default()).await?;
    let tip = tip.as_deref();
    if tip == Some(own) {
        return Ok(false);
    }
    let is_on_the_branch = async |commit: &str| match tip {
        Some(tip) => github.is_ancestor(commit, tip).await,
        None => Ok(true),
    };
    if !is_on_the_branch(own).await? {
        return Ok(true);
    }
    let shown = history.last_published(branch);
    match shown.and_then(|shown| shown.commit.as_deref()) {
        Some(shown) if shown != own && !github.window(own).await?.contains(shown) => {
            Ok(github.is_ancestor(own, shown).await? && is_on_the_branch(shown).await?)
        }
        _ => Ok(false),
    }
}

/// `None` if there is nothing to record.
pub fn plan_commit(
    context: &RunContext,
    records: Vec<Record>,
    starts_the_branch: bool,
) -> Option<PlannedCommit> {
    let verb = if records.first()?.entry.published {
        "Publish"
    } else {
        "Record a failed run of"
    };
    let mut subjects = Vec::new();
    let mut changes = Vec::new();
    for record in records {
        let tokens = plural(record.entry.total_tokens, "token");
        subjects.push(format!(
            "{} at {tokens}",
            Layout::for_server(&record.server.name).slug
        ));
        changes.extend(record.into_files(context));
    }
    for change in &mut changes {
        change.path = context.settings.published_path(&change.path);
    }
    if starts_the_branch {
        for (path, text) in [(MARKER, MARKER_TEXT), ("vercel.json", NO_DEPLOYMENTS)] {
            changes.push(FileChange::write(path.to_owned(), text.to_owned()));
        }
    }
    // Without `[skip ci]`, a commit made with a personal token would start workflows, including
    // this one. Cloudflare only recognises it at the start of the message.
    let message = format!(
        "[skip ci] {verb} {}\n\nMeasured at {}.",
        series(subjects, 3),
        escape::line(&context.run.commit)
    );
    Some(PlannedCommit { message, changes })
}
