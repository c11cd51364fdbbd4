//! Holds the defaults that the manual gives to those that the code applies.

use super::value::{Value, ValueType};
use super::*;
use crate::io::mcp::Connection;

fn resolved(layer: &Layer) -> (RunSettings, ServerSettings) {
    (layer.into(), layer.into())
}

fn changes_something(key: Key, text: &str) -> bool {
    let value = key.setting().value_type.parse(text).unwrap();
    resolved(&Layer::of(key, value)) != resolved(&Layer::default())
}

/// The value that the documented default opens with, unless it is described in words.
fn documented_value(key: Key) -> Option<&'static str> {
    key.setting().default.strip_prefix('`')?.split('`').next()
}

/// `config` chooses the file that the other settings are read from, so it is in neither struct.
fn resolved_keys() -> impl Iterator<Item = Key> {
    Key::all().into_iter().filter(|&key| key != Key::Config)
}

#[test]
fn giving_a_documented_default_changes_nothing() {
    for key in resolved_keys() {
        let setting = key.setting();
        let is_off = setting.default.is_empty() && setting.value_type == ValueType::Limit;
        if let Some(default) = if is_off {
            Some("off")
        } else {
            documented_value(key)
        } {
            assert!(!changes_something(key, default), "{}", setting.name);
        }
    }
}

#[test]
fn giving_any_other_value_changes_something() {
    for key in resolved_keys() {
        let samples: &[&str] = match key.setting().value_type {
            ValueType::Choice(choices) => choices,
            ValueType::Switch => &["true", "false"],
            ValueType::Url => &["https://example.com"],
            ValueType::Object => &[r#"{"roots":{}}"#],
            ValueType::Clients => &["codex"],
            ValueType::LevelOrRules => &["off", "warning", "large-enum"],
            ValueType::Rules => &["large-enum"],
            ValueType::Variables | ValueType::Budgets => &["a=7"],
            ValueType::Headers => &["a: 7"],
            // Only a config can give these, and `tests/it` has such configs.
            ValueType::Probes => &[],
            _ => &["7"],
        };
        for &sample in samples {
            let is_default = documented_value(key) == Some(sample);
            assert_eq!(
                changes_something(key, sample),
                !is_default,
                "{}: {sample}",
                key.name()
            );
        }
    }
}

#[test]
fn defaults_that_are_described_in_words_hold() {
    let (run, server) = resolved(&Layer::default());
    let image_of = |program: &str| {
        let settings = ServerSettings::of(Launch {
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
    for key in Key::all() {
        let default = key.setting().default;
        let holds = match key {
            Key::Config => [CONFIG_FILES[0], CONFIG_FILES[2]]
                .iter()
                .all(|file| default.contains(&format!("`{file}`"))),
            Key::ThresholdPercent => {
                let absolute = Layer::of(Key::ThresholdAbsolute, Value::Count(1));
                resolved(&absolute).1.limits.threshold_percent.is_none()
            }
            Key::DockerImage => image_of("npx").contains("node") && image_of("uvx").contains("uv"),
            Key::PublishDir => run.published_path("badges") == "badges",
            // These stay open here, and are decided once the repository or the server is known.
            Key::Name => server.name.is_none(),
            Key::Launches => server.launch.launches.is_none(),
            Key::Settle => server.launch.settle.is_none(),
            Key::PublishFrom => run.publish_from.is_empty(),
            Key::GithubToken => run.github_token == environment::variable("GITHUB_TOKEN"),
            _ => default.is_empty() || documented_value(key).is_some(),
        };
        assert!(holds, "{}: {default}", key.name());
    }
}
