//! How today's settings differ from those of the base, where that bears on the verdict.

use mcp_cost_core::gate::LimitChange;
use mcp_cost_core::text::phrases::quoted;

use super::{CommentMode, Resolved, RunSettings, ServerSettings};

impl Resolved {
    /// Finds one of today's servers in these earlier settings. `None` for a new server.
    pub fn counterpart_of(&self, server: &ServerSettings, today: &Self) -> Option<&ServerSettings> {
        counterpart(server, today.each_server(), self.each_server())
    }

    pub fn servers_removed_since(&self, earlier: &Self) -> Vec<String> {
        let servers = earlier.configured.iter();
        servers
            .filter(|server| counterpart(server, &earlier.configured, &self.configured).is_none())
            .map(|server| server.name.clone().unwrap_or("server".to_owned()))
            .collect()
    }
}

/// Finds `server` in `others`, even if it was renamed. `siblings` is the list that it comes from.
fn counterpart<'a>(
    server: &ServerSettings,
    siblings: &[ServerSettings],
    others: &'a [ServerSettings],
) -> Option<&'a ServerSettings> {
    if let ([_], [only]) = (siblings, others) {
        return Some(only);
    }
    let is_renamed = |other: &&ServerSettings| {
        other.launch.is_the_same_server_as(&server.launch)
            && siblings.iter().all(|sibling| sibling.name != other.name)
    };
    let by_name = others.iter().find(|other| other.name == server.name);
    by_name.or_else(|| others.iter().find(is_renamed))
}

/// Whether a switch that lets more pass was turned on or off.
fn waiver(name: &str, value: &str, is_on: [bool; 2]) -> Option<LimitChange> {
    LimitChange::new(
        name,
        is_on.map(|is_on| is_on.then(|| quoted(value))),
        is_on[1],
    )
}

/// A setting that chooses what is compared with what. Any change of it may hide growth.
fn choice(name: &str, values: [Option<&str>; 2]) -> Option<LimitChange> {
    LimitChange::new(name, values.map(|value| value.map(quoted)), true)
}

/// The same for a setting whose value may hold a secret.
fn unshown_choice(name: &str, is_the_same: bool) -> Option<LimitChange> {
    (!is_the_same).then(|| LimitChange::unshown(name))
}

impl RunSettings {
    pub fn changes_since(&self, earlier: &Self) -> Vec<LimitChange> {
        let both = [earlier, self];
        let list_of = |name, lists: [&Vec<String>; 2]| {
            let shown = lists.map(|list| (!list.is_empty()).then(|| quoted(&list.join(", "))));
            LimitChange::new(name, shown, true)
        };
        let changes = [
            waiver("accept", "true", both.map(|run| run.accept)),
            waiver(
                "comment",
                "never",
                both.map(|run| run.comment == CommentMode::Never),
            ),
            waiver("publish", "false", both.map(|run| !run.publish)),
            choice(
                "accept-label",
                both.map(|run| Some(run.accept_label.as_str())),
            ),
            choice(
                "publish-branch",
                both.map(|run| Some(run.publish_branch.as_str())),
            ),
            choice("publish-dir", both.map(|run| run.publish_dir.as_deref())),
            list_of("publish-from", both.map(|run| &run.publish_from)),
            list_of("stack", both.map(|run| &run.stack)),
        ];
        changes.into_iter().flatten().collect()
    }
}

impl ServerSettings {
    pub fn changes_since(&self, earlier: &Self) -> Vec<LimitChange> {
        let both = [earlier, self];
        let [was, is] = both.map(|server| server.launch.configuration());
        let unlocking = both.map(|server| {
            let probes = server.probes.iter();
            Vec::from_iter(probes.filter(|probe| probe.unlocks))
        });
        let changes = [
            waiver("fail", "false", both.map(|server| server.report_only)),
            choice("name", both.map(|server| server.name.as_deref())),
            choice("baseline", both.map(|server| server.baseline.as_deref())),
            choice("against", both.map(|server| server.against.as_deref())),
            unshown_choice(
                "baseline-command",
                earlier.baseline_command == self.baseline_command,
            ),
            choice("from", [was.from.as_deref(), is.from.as_deref()]),
            choice(
                "working-directory",
                [&was, &is].map(|launch| Some(launch.working_directory.as_str())),
            ),
            unshown_choice("command", was.command == is.command),
            unshown_choice("url", was.url == is.url),
            unshown_choice("env", was.env == is.env),
            unshown_choice("headers", was.headers == is.headers),
            unshown_choice("protocol", was.protocol == is.protocol),
            unshown_choice("client-name", was.client_name == is.client_name),
            unshown_choice(
                "client-capabilities",
                was.client_capabilities == is.client_capabilities,
            ),
            unshown_choice(
                "probes",
                unlocking[0]
                    .iter()
                    .all(|probe| unlocking[1].contains(probe)),
            ),
            unshown_choice("launches", earlier.launch.launches <= self.launch.launches),
            unshown_choice(
                "settle",
                earlier.launch.longest_settle() <= self.launch.longest_settle(),
            ),
        ];
        let limits = self.limits.changes_since(&earlier.limits);
        changes.into_iter().flatten().chain(limits).collect()
    }
}
