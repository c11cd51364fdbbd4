//! What `init` tells the user once the files are written.

use indexmap::IndexSet;
use mcp_cost_core::clients::{ClientSet, Listing};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::render::document::{Block, list, paragraph, table};
use mcp_cost_core::report::badge_page::Links;
use mcp_cost_core::text::phrases::{plural, quoted, series, thousands};

use super::Setup;
use super::workflow::unprepared_program;
use crate::init::remote::Remote;
use crate::settings::RunSettings;

pub fn figures(servers: &[Setup]) -> Vec<Block> {
    if let [server] = servers {
        let counted = &server.found.observation.counted;
        let heading = format!(
            "Set up {}: {} in {}",
            quoted(&server.name),
            plural(counted.wire, "token"),
            plural(counted.tools.len() as i64, "tool")
        );
        let mut budgets = format!(
            "The budgets count the {} that a model is sent of the tools, and leave about 10% of headroom, or 100 tokens if that is more.",
            plural(counted.model(), "token")
        );
        if counted.wire * 10 > counted.model() * 11 {
            budgets += &format!(
                " The badge will say {}, because it counts the whole list, with such fields as output schemas.",
                thousands(counted.wire)
            );
        }
        return vec![Block::Heading(heading, None), paragraph(budgets)];
    }
    let row = |server: &Setup| {
        let counted = &server.found.observation.counted;
        [
            quoted(&server.name),
            thousands(counted.tools.len() as i64),
            thousands(counted.wire),
            thousands(counted.model()),
        ]
    };
    let heading = format!("Set up {}", plural(servers.len(), "server"));
    let mut blocks = vec![Block::Heading(heading, None)];
    blocks.extend(table(
        ["Server", ">Tools", ">Tokens", ">Sent to a model"],
        servers.iter().map(row),
    ));
    blocks.push(paragraph(
        "The badges show the tokens of the whole list. The budgets count what a model can be sent, and leave about 10% of headroom. To work on one server, add `--name NAME` to `check` or `profile`.",
    ));
    blocks
}

/// What there is to know about one server's setup.
pub fn notes(server: &Setup) -> Vec<String> {
    let mut notes = server.found.notes.clone();
    for (setting, script) in server.given_scripts() {
        if !script.secrets.is_empty() {
            let names = series(script.secrets.iter().map(|name| quoted(name)), 10);
            notes.push(format!("`{setting}` holds a credential, so {names} stands in its place. Set that variable here, and as a repository secret."));
        }
    }
    notes.extend(client_problems(server));
    if let Some(program) = unprepared_program(server) {
        notes.push(format!(
            "The workflow neither installs {} nor builds anything, because no project files for it were recognised. If the server needs that, add the steps that build the server where the workflow says `Missing`.",
            quoted(&program)
        ));
    }
    notes
}

/// The first report shows them as new, so none should come as a surprise.
fn client_problems(Setup { name, found, .. }: &Setup) -> Option<String> {
    let Observation { counted, facts } = &found.observation;
    let assessments =
        ClientSet::default().assess(&Listing::new(name, &counted.capture, facts.delivery));
    let problems = assessments
        .iter()
        .flat_map(|assessment| &assessment.problems);
    let rules: IndexSet<_> = problems.map(|problem| problem.rule.id()).collect();
    (!rules.is_empty()).then(|| format!(
        "This server has problems in some clients: {}. That does not fail the gate. Run `mcp-cost profile` to read about them.",
        series(rules.iter().map(|rule| quoted(rule)), 10)
    ))
}

pub fn next_steps(steps: Vec<String>) -> Vec<Block> {
    [paragraph("Next:")]
        .into_iter()
        .chain(list(steps))
        .collect()
}

/// Whether a repository is private cannot be seen from here, so the first badge works in both kinds.
pub fn badges(servers: &[Setup], remote: Option<&Remote>, settings: &RunSettings) -> String {
    let (host, repository) = remote.map_or(("https://github.com", "OWNER/REPO"), |remote| {
        (&remote.host, &remote.repository)
    });
    let root = format!(
        "{}/{}",
        settings.publish_branch,
        settings.published_path("")
    );
    let snippets = |is_private| -> String {
        let links = Links::new(host, repository, &root, is_private);
        servers
            .iter()
            .map(|server| links.snippet(&server.name) + "\n")
            .collect()
    };
    let mut text = format!("\n{}", snippets(true));
    if servers.len() == 1 && snippets(false) != snippets(true) {
        text += &format!(
            "\nA public repository can also have shields.io draw it, in any of its styles:\n\n{}",
            snippets(false)
        );
    }
    text
}
