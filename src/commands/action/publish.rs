//! The one commit that holds all of a run's files.

use super::data_branch::{DataBranch, unreadable};
use super::merges;
use crate::base::words::{plural, quoted, series};
use crate::commands::steps::history_lookup::{HistoryError, Lookup, Repository};
use crate::commands::steps::{Measured, results};
use crate::formats::layout::{FileChange, Layout, MARKER};
use crate::formats::report::{Report, ServerReport};
use crate::gate::history::{Entry, History};
use crate::io::github::{ApiError, CommitOutcome};
use crate::render::{self, escape, page, svg};

const MARKER_TEXT: &str =
    "This branch belongs to mcp-cost, which keeps badges and measurements here.\n";

/// Vercel would otherwise build each commit of the branch, and fail.
const NO_DEPLOYMENTS: &str = "{\"git\":{\"deploymentEnabled\":false}}\n";

#[derive(Debug, thiserror::Error)]
pub enum NotPublished {
    #[error(transparent)]
    Unreadable(#[from] HistoryError),
    #[error(
        "The tool list of {} holds a key that the server was given, and publishing would commit it. Keep the key out of the list, or give the server a dummy.",
        quoted(.0)
    )]
    HoldsAKey(String),
    #[error(
        "The branch {} was not made by this action, so its root is left alone. Set `publish-dir`, or another `publish-branch`.",
        quoted(.0)
    )]
    ForeignBranch(String),
    #[error(
        "{error}. A branch rule may cover {}: exempt that branch from it, or set another `publish-branch`.",
        quoted(.branch)
    )]
    BranchRule { branch: String, error: ApiError },
    #[error("{}", .0.advice("contents: write"))]
    Refused(ApiError),
    #[error(
        "Other runs committed to the data branch first, {0} times in a row. Run the job again."
    )]
    Outrun(u32),
}

/// `None` if there is nothing new to commit.
pub async fn commit(
    data_branch: &DataBranch<'_>,
    report: &Report,
    measured: &[Measured],
    lookups: Vec<Option<Lookup>>,
) -> Result<Option<CommitOutcome>, NotPublished> {
    let DataBranch { job, head, .. } = data_branch;
    let mut changes = Vec::new();
    let mut subjects = Vec::new();
    for ((server, judged), lookup) in measured.iter().zip(&report.servers).zip(lookups) {
        let Some(lookup) = lookup else { continue };
        let Some(entry) = entry(data_branch, server, judged, report.succeeds()) else {
            continue;
        };
        let history = &lookup.file.history;
        let window = data_branch.window(&job.run.commit).await?;
        let last_entry = history
            .nearest(entry.branch.as_deref(), &window)
            .and_then(|last| last.commit.as_deref());
        if !history.is_news(&entry, &window) && !merges::has_unspent_label(job, last_entry).await {
            continue;
        }
        if server.outcome.as_ref().is_ok_and(|list| {
            server
                .server
                .secrets
                .surely_appear_in(&list.counted.capture.stored())
        }) {
            return Err(NotPublished::HoldsAKey(judged.name.clone()));
        }
        if !is_overtaken(data_branch, history).await? {
            subjects.push(format!(
                "{} at {}",
                Layout::of(&server.name).slug,
                plural(entry.total_tokens, "token")
            ));
            changes.extend(files_of(data_branch, server, lookup, entry));
        }
    }
    if changes.is_empty() {
        return Ok(None);
    }
    for change in changes.iter_mut() {
        change.path = job.settings.published_path(&change.path);
    }
    let branch = &job.settings.publish_branch;
    match head {
        None => {
            changes.push(FileChange::write(MARKER.to_owned(), MARKER_TEXT.to_owned()));
            changes.push(FileChange::write(
                "vercel.json".to_owned(),
                NO_DEPLOYMENTS.to_owned(),
            ));
        }
        Some(head)
            if job.settings.publish_dir.is_none()
                && job
                    .api
                    .file(head, MARKER)
                    .await
                    .map_err(unreadable)?
                    .is_none() =>
        {
            return Err(NotPublished::ForeignBranch(branch.clone()));
        }
        Some(_) => {}
    }
    let verb = if report.succeeds() {
        "Publish"
    } else {
        "Record a failed run of"
    };
    // With a personal token the commit would start workflows, this one among them. Cloudflare
    // looks for the mark only at the start.
    let message = format!(
        "[skip ci] {verb} {}\n\nMeasured at {}.",
        series(subjects, 3),
        escape::line(&job.run.commit)
    );
    job.api
        .commit(branch, head.as_ref(), &message, &changes)
        .await
        .map(Some)
        .map_err(|error| refusal(branch, error))
}

fn entry(
    data_branch: &DataBranch,
    server: &Measured,
    judged: &ServerReport,
    published: bool,
) -> Option<Entry> {
    let observation = server.outcome.as_ref().ok().filter(|observation| {
        !observation.counted.tools.is_empty()
            || server
                .server
                .settings
                .limits
                .is_on(crate::gate::Rule::AllowEmpty)
    })?;
    Some(Entry {
        commit: Some(data_branch.job.run.commit.clone()),
        branch: Some(data_branch.query.branch.clone()),
        limits: server.server.settings.limits.clone().into(),
        probes: observation.facts.probes.clone(),
        delivery: observation.facts.delivery,
        side_counts: observation.facts.side_counts(),
        client_tokens: judged.basis.client().and(judged.total_tokens),
        breaking_changes: judged.breaking.len(),
        verdict: judged.verdict,
        published,
        ..Entry::of(
            &observation.counted,
            server.date.clone(),
            server.server.settings.badge_label.clone(),
        )
    })
}

/// Whether this run is out of date: a later commit of the branch has been published, or a
/// force-push has dropped this one.
async fn is_overtaken(
    data_branch: &DataBranch<'_>,
    history: &History,
) -> Result<bool, HistoryError> {
    let own = &data_branch.job.run.commit;
    let branch = &data_branch.query.branch;
    let tip = data_branch
        .job
        .tip_of_own_branch(branch)
        .await
        .map_err(unreadable)?;
    if tip == Some(own) {
        return Ok(false);
    }
    let is_on_the_branch = async |commit: &str| match tip {
        Some(tip) => data_branch.is_ancestor(commit, tip).await,
        None => Ok(true),
    };
    if !is_on_the_branch(own).await? {
        return Ok(true);
    }
    match history
        .last_published(Some(branch))
        .and_then(|shown| shown.commit.as_ref())
    {
        Some(shown) if shown != own && !data_branch.window(own).await?.contains(shown) => {
            Ok(data_branch.is_ancestor(own, shown).await? && is_on_the_branch(shown).await?)
        }
        _ => Ok(false),
    }
}

fn files_of(
    data_branch: &DataBranch,
    server: &Measured,
    Lookup {
        mut file, captures, ..
    }: Lookup,
    entry: Entry,
) -> Vec<FileChange> {
    let Ok(observation) = &server.outcome else {
        return Vec::new();
    };
    let job = data_branch.job;
    let layout = Layout::of(&server.name);
    let mut changes = results::history(
        &server.name,
        &mut file,
        entry.clone(),
        &observation.counted.capture,
        |id| captures.contains(id),
    );
    if job.moves_the_badge() {
        let of_branch: Vec<_> = file
            .history
            .entries
            .iter()
            .filter(|other| other.branch == entry.branch)
            .collect();
        changes.push(FileChange::write(layout.trend(), svg::trend(&of_branch)));
    }
    if job.moves_the_badge() && entry.published {
        changes.extend(results::badge_and_evidence(
            &server.name,
            &server.badge(),
            render::json(&server.measurement()),
        ));
        changes.push(FileChange::write(
            layout.page(),
            page::render(
                &server.name,
                &observation.counted,
                &entry,
                &job.links(),
                &server.server.secrets,
            ),
        ));
    }
    changes
}

pub fn refusal(branch: &str, error: ApiError) -> NotPublished {
    match error.status {
        Some(409 | 422) => NotPublished::BranchRule {
            branch: branch.to_owned(),
            error,
        },
        _ => NotPublished::Refused(error),
    }
}
