//! How `env` and `headers` go into a config that is committed. A value is written only where the
//! list depends on it and it does not look like a credential.

use std::time::Duration;

use mcp_cost_core::secrets::{STAND_IN, looks_like_a_credential};
use mcp_cost_core::text::phrases::{quoted, series};

use super::plan::scripts::source_of;
use super::plan::{FoundServer, ServerVariable};
use crate::run::Measured;
use crate::settings::{Launch, Server, ServerSettings};

/// The variables that the user gave, and what the user should know of them.
pub async fn choose(found: &FoundServer) -> (Vec<ServerVariable>, Vec<String>) {
    let launch = &Launch::from(&found.settings);
    let mut variables = listed(launch, false);
    let mut is_faithful = variables.is_empty() || lists_the_same(found, &variables).await;
    if !is_faithful {
        variables = listed(launch, true);
        is_faithful = variables
            .iter()
            .any(|variable| variable.kept_value.is_some())
            && lists_the_same(found, &variables).await;
    }
    for variable in variables.iter_mut() {
        variable.is_needed = !is_faithful && variable.kept_value.is_none();
    }
    let names = |kept: bool| {
        let chosen = variables
            .iter()
            .filter(|variable| variable.kept_value.is_some() == kept);
        Some(series(
            chosen.map(|variable| {
                quoted(if kept {
                    &variable.name
                } else {
                    &variable.source
                })
            }),
            10,
        ))
        .filter(|names| !names.is_empty())
    };
    let withheld = names(false).map(|names| if is_faithful {
        format!("The config has `{STAND_IN}` for {names}, with which the server lists the same tools.")
    } else {
        format!("The server needs the real value of {names}, which is not written. Set it here and as a repository secret; a fork's run will not have it.")
    });
    let kept = names(true).map(|names| {
        format!(
            "The config holds the value of {names}, on which the list depends. Check that it is no secret."
        )
    });
    (variables, kept.into_iter().chain(withheld).collect())
}

fn listed(launch: &Launch, keeps_harmless: bool) -> Vec<ServerVariable> {
    let mut variables = Vec::new();
    for (setting, pairs, prefix) in [
        ("env", &launch.env, ""),
        ("headers", &launch.headers, "MCP_HEADER_"),
    ] {
        for (name, value) in pairs {
            let source = source_of(&format!("{prefix}{name}"));
            let kept_value =
                (keeps_harmless && !looks_like_a_credential(name, value)).then(|| value.clone());
            // A server refuses a token without its scheme, whatever the token is.
            let scheme = if value.starts_with("Bearer ") {
                "Bearer "
            } else {
                ""
            };
            variables.push(ServerVariable {
                stand_in: format!("{scheme}{STAND_IN}"),
                setting,
                name: name.clone(),
                source,
                kept_value,
                is_needed: false,
            });
        }
    }
    variables
}

/// Measures the server as the config would start it where no variable is set.
async fn lists_the_same(found: &FoundServer, variables: &[ServerVariable]) -> bool {
    let written = |setting: &str| -> Vec<_> {
        let of_setting = variables
            .iter()
            .filter(|variable| variable.setting == setting);
        let pair = |variable: &ServerVariable| {
            (
                variable.name.clone(),
                variable
                    .kept_value
                    .as_deref()
                    .unwrap_or(&variable.stand_in)
                    .to_owned(),
            )
        };
        of_setting.map(pair).collect()
    };
    let trial = Launch {
        timeout: found.took * 2 + Duration::from_secs(5),
        env: [written("env"), found.dummies.clone()].concat(),
        headers: written("headers"),
        ..found.launch.clone()
    };
    let Ok(server) = Server::new(ServerSettings::from_launch(trial)) else {
        return false;
    };
    Measured::take(server, None)
        .await
        .outcome
        .is_ok_and(|list| list.counted.sorted_hash() == found.observation.counted.sorted_hash())
}
