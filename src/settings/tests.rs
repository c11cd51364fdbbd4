//! Checks that the defaults in the manual match those that the code applies.

use mcp_cost_io::mcp::Connection;

use super::catalog::Setting;
use super::*;

fn resolved(settings: &Settings) -> (RunSettings, ServerSettings) {
    (settings.into(), settings.into())
}

fn changes_something(name: &str, text: &str) -> bool {
    resolved(&flags::only(name, text, name).unwrap()) != resolved(&Settings::default())
}

/// The value that the documented default opens with, unless it is described in words.
fn documented_value(setting: &Setting) -> Option<&str> {
    setting.default_text()?.strip_prefix('`')?.split('`').next()
}

/// `config` chooses the file that the other settings are read from, so it is in neither struct.
/// Only a config can give `probes`, and `tests/it` has such configs.
fn resolved_settings() -> impl Iterator<Item = &'static Setting> {
    catalog::all().filter(|setting| !["config", "probes"].contains(&setting.name.as_str()))
}

#[test]
fn giving_a_documented_default_changes_nothing() {
    for setting in resolved_settings() {
        // Any `threshold-absolute`, even `off`, takes the place of the default percentage.
        let is_off = setting.default_text().is_none()
            && setting.placeholder == "N"
            && setting.name != "threshold-absolute";
        if let Some(default) = documented_value(setting).or(is_off.then_some("off")) {
            assert!(
                !changes_something(&setting.name, default),
                "{}",
                setting.name
            );
        }
    }
}

fn samples(setting: &Setting) -> Vec<&str> {
    let schema = setting.schema.as_value();
    if let Some(choices) = schema["enum"]
        .as_array()
        .or(schema["anyOf"][0]["enum"].as_array())
    {
        return choices.iter().map(|name| name.as_str().unwrap()).collect();
    }
    match setting.name.as_str() {
        _ if schema["type"] == "boolean" => vec!["true", "false"],
        "url" => vec!["https://example.com"],
        "client-capabilities" => vec![r#"{"roots":{}}"#],
        "clients" => vec!["codex"],
        "fail-on-lint" => vec!["off", "warning", "large-enum"],
        "ignore" => vec!["large-enum"],
        "env" | "tool-budgets" => vec!["a=7"],
        "headers" => vec!["a: 7"],
        _ => vec!["7"],
    }
}

#[test]
fn giving_any_other_value_changes_something() {
    for setting in resolved_settings() {
        for sample in samples(setting) {
            let is_default = documented_value(setting) == Some(sample);
            assert_eq!(
                changes_something(&setting.name, sample),
                !is_default,
                "{}: {sample}",
                setting.name
            );
        }
    }
}

#[test]
fn defaults_that_are_described_in_words_hold() {
    let (run, server) = resolved(&Settings::default());
    let image_of = |program: &str| {
        let settings = ServerSettings::from_launch(Launch {
            command: vec![program.to_owned()],
            docker: true,
            ..server.launch.clone()
        });
        let Source::Live(target) = Server::new(settings).unwrap().source else {
            panic!()
        };
        let Connection::Stdio(launch) = target.connection else {
            panic!()
        };
        launch.container.unwrap().image
    };
    for setting in catalog::all() {
        let default = setting.default_text().unwrap_or_default();
        let holds = match setting.name.as_str() {
            "config" => [CONFIG_FILES[0], CONFIG_FILES[2]]
                .iter()
                .all(|file| default.contains(&format!("`{file}`"))),
            "threshold-percent" => {
                let absolute = flags::only("threshold-absolute", "1", "").unwrap();
                let limits = &server.limits;
                resolved(&absolute).1.limits.threshold_percent.is_none()
                    && (limits.threshold_percent, limits.threshold_floor) == (Some(5.0), Some(100))
            }
            "docker-image" => image_of("npx").contains("node") && image_of("uvx").contains("uv"),
            "fail-on-client" => server.limits.is_on(mcp_cost_core::gate::Rule::LossInClient),
            "publish-dir" => run.published_path("badges") == "badges",
            // These stay open here, and are decided once the repository or the server is known.
            "name" => server.name.is_none(),
            "settle" => server.launch.settle.is_none(),
            "publish-from" => run.publish_from.is_empty(),
            "github-token" => run.github_token == environment::variable("GITHUB_TOKEN"),
            _ => default.is_empty() || documented_value(setting).is_some(),
        };
        assert!(holds, "{}: {default}", setting.name);
    }
}
