//! The config that `init` writes.

use std::path::Path;

use super::variables::Variable;
use crate::list::count::Counted;
use crate::settings::{Key, Layer};

/// Written to the config as they were given.
const CARRIED: [Key; 13] = [
    Key::Command,
    Key::Url,
    Key::From,
    Key::WorkingDirectory,
    Key::AuthScope,
    Key::Docker,
    Key::DockerImage,
    Key::Timeout,
    Key::Protocol,
    Key::Launches,
    Key::Settle,
    Key::ClientName,
    Key::ClientCapabilities,
];

/// A text as one line of YAML.
pub fn scalar(text: &str) -> String {
    let plain = serde_yaml::to_string(text).unwrap_or_default();
    if plain.trim_end().contains('\n') {
        serde_json::json!(text).to_string()
    } else {
        plain.trim_end().to_owned()
    }
}

/// About a tenth more, rounded up to three digits.
fn with_headroom(tokens: i64) -> i64 {
    let raised = (tokens * 11 + 9) / 10;
    let step = 10i64.pow(raised.max(1).ilog10().saturating_sub(2));
    (raised + step - 1) / step * step
}

pub fn text(
    name: &str,
    given: &Layer,
    counted: &Counted,
    variables: &[Variable],
    here: &Path,
) -> String {
    let mut lines = vec![format!("name: {}", scalar(name))];
    // A path into this checkout would lead nowhere in a job.
    let portable = |value: serde_json::Value| {
        value.as_str().map_or(value.to_string(), |text| {
            scalar(&text.replace(&format!("{}/", here.display()), "./"))
        })
    };
    for key in CARRIED {
        if let Some(value) = given.as_typed(key) {
            lines.push(format!("{}: {}", key.name(), portable(value)));
        }
    }
    for group in variables.chunk_by(|one, other| one.setting == other.setting) {
        lines.push(format!("{}:", group[0].setting.name()));
        lines.extend(
            group
                .iter()
                .map(|variable| format!("  {}: {}", scalar(&variable.name), variable.written())),
        );
    }
    let heaviest = counted
        .tools
        .iter()
        .map(|tool| tool.wire)
        .max()
        .unwrap_or(0);
    lines.push(
        "\n# Budgets. Growth of more than 5% in one change fails too, unless it is accepted."
            .to_owned(),
    );
    lines.push(format!(
        "max-tokens: {}\nmax-tool-tokens: {}\n",
        with_headroom(counted.wire),
        with_headroom(heaviest)
    ));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headroom_is_about_a_tenth() {
        assert_eq!(
            [1, 290, 2823, 54_422].map(with_headroom),
            [2, 319, 3110, 59_900]
        );
    }
}
