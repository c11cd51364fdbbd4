//! Measuring one server of a client's config.

use mcp_cost_core::error::UsageError;
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::tokens::Counted;

use super::{ServerEntry, ToolFilter};
use crate::run::Measured;
use crate::settings::{Launch, Server, ServerSettings};

/// The client's config says which server is started, and `settings` say how. Also gives the names
/// of the tools that the config turns off, which are not in the list.
pub async fn measure_entry(
    entry: ServerEntry,
    settings: &ServerSettings,
) -> Result<(Measured, Vec<String>), UsageError> {
    let of_the_entry = entry.launch?;
    let launch = Launch {
        command: of_the_entry.command,
        url: of_the_entry.url,
        env: of_the_entry.env,
        headers: of_the_entry.headers,
        working_directory: of_the_entry.working_directory,
        from: None,
        install: None,
        build: None,
        ..settings.launch.clone()
    };
    let server = Server::new(ServerSettings {
        name: Some(entry.name),
        limits: settings.limits.clone(),
        ..ServerSettings::from_launch(launch)
    })?;
    let mut measured = Measured::take(server, None).await;
    let mut disabled = Vec::new();
    if let Ok(observation) = &mut measured.outcome {
        observation.facts.installation = entry.installation;
        disabled = remove_disabled(observation, &entry.tools);
    }
    Ok((measured, disabled))
}

/// Takes out the tools that the config turns off, and gives their names.
fn remove_disabled(observation: &mut Observation, filter: &ToolFilter) -> Vec<String> {
    let Observation { counted, facts } = observation;
    let names = || counted.tools.iter().map(|tool| &tool.name);
    let disabled: Vec<_> = names()
        .filter(|name| !filter.keeps(name))
        .cloned()
        .collect();
    if !disabled.is_empty() {
        // A client that reads only the first page must not gain tools from the next.
        let kept = counted.tools.len() - disabled.len();
        facts.delivery.first_page_size = (facts.delivery.first_page_size)
            .map(|size| names().take(size).filter(|name| filter.keeps(name)).count())
            .filter(|size| *size < kept);
        *counted = Counted::new(counted.capture.clone().without(&disabled));
    }
    disabled
}
