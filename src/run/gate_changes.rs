//! Reading the base's config and tasks, to see what a change does to the gate itself.

use std::convert::Infallible;

use itertools::Itertools;
use mcp_cost_core::gate::{GateChanges, LimitChange};
use mcp_cost_core::tasks::Task;
use mcp_cost_io::git;
use mcp_cost_io::git::Commits;

use crate::settings::config::{self, Config};
use crate::settings::{Resolved, ServerSettings, tasks};

/// One for each of the run's servers, or none if the base has no gate. `read` gives the text that a
/// file has in the base.
pub async fn since_base<E>(
    resolved: &Resolved,
    read: impl AsyncFn(&str) -> Result<Option<String>, E>,
) -> Result<Vec<GateChanges>, E> {
    let places = resolved.config_places();
    let mut earlier = None;
    for path in &places {
        let Some(text) = read(path).await? else {
            continue;
        };
        let Ok(config) = config::read(&text) else {
            // The base's config doesn't parse but today's does, so report a change without details.
            return Ok(vec![GateChanges {
                settings: vec![LimitChange::unshown(path)],
                removed_servers: Vec::new(),
            }]);
        };
        earlier = Some(config);
        break;
    }
    // A config that is named and not committed is written anew by each run.
    let earlier = earlier.or_else(|| (places.len() > 1).then(Config::default));
    let Some(earlier) = earlier.and_then(|config| resolved.with_config(config)) else {
        return Ok(Vec::new());
    };
    let mut all = Vec::new();
    let mut removed_servers = resolved.servers_removed_since(&earlier);
    for server in resolved.each_server() {
        let mut settings = resolved.run.changes_since(&earlier.run);
        let removals = removed_servers.iter();
        settings.extend(removals.map(|name| LimitChange::removal(&format!("servers: {name}"))));
        if let Some(before) = earlier.counterpart_of(server, resolved) {
            settings.extend(server.changes_since(before));
            if let Some(path) = &before.tasks
                && let Some(text) = read(path).await?
                && let Ok(file) = tasks::parse(path, &text)
            {
                settings.extend(changed_tasks(&file.tasks, server));
            }
        }
        all.push(GateChanges {
            settings,
            removed_servers: std::mem::take(&mut removed_servers),
        });
    }
    Ok(all)
}

/// The tasks that are gone, or that another tool or another query can now satisfy.
fn changed_tasks(earlier: &[Task], server: &ServerSettings) -> Vec<LimitChange> {
    let today = server
        .tasks
        .as_deref()
        .and_then(|path| tasks::read(path).ok());
    let today = today.unwrap_or_default().tasks;
    let by_request = today.iter().into_group_map_by(|task| &task.ask);
    let change = |task: &Task| {
        let name = format!("tasks: {}", task.ask);
        let Some(candidates) = by_request.get(&task.ask) else {
            return Some(LimitChange::removal(&name));
        };
        let is_kept = |now: &&Task| {
            now.searches == task.searches && now.tools.iter().all(|tool| task.tools.contains(tool))
        };
        (!candidates.iter().any(is_kept)).then(|| LimitChange::unshown(&name))
    };
    earlier.iter().filter_map(change).collect()
}

/// On the command line, the base is the ref of `--against`, or else the default branch.
pub async fn in_the_clone(resolved: &Resolved, against: Option<String>) -> Vec<GateChanges> {
    if resolved.config_file.is_none() && against.is_none() {
        return Vec::new();
    }
    let base = || {
        let commits = Commits::open_clone()?;
        let commit = commits.to_compare_with(&against.or_else(git::default_branch)?)?;
        Some((commits, commit, git::top_level()?))
    };
    let Some((commits, commit, top)) = base() else {
        return Vec::new();
    };
    let here = top.join(git::prefix());
    let read =
        async |path: &str| Ok::<_, Infallible>(commits.text_at(&commit, &here.join(path), &top));
    let Ok(changes) = since_base(resolved, read).await;
    changes
}
